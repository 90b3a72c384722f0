// Small pieces that several cards share.
import type { ComponentChildren, VNode } from "preact";
import type { Cell } from "../src/api";
import { addressOf, type Query } from "./address";
import { Icon } from "./icons";
import { formatFigure } from "./wording";

/** A zero and a missing figure are certain, whatever the sketch. */
export function Figure({ value, isEstimate }: { value: Cell | undefined; isEstimate: boolean }): VNode {
  return (
    <>
      {isEstimate && !!value && (
        <span class="about" title="An estimate">
          ≈
        </span>
      )}
      {formatFigure(value)}
    </>
  );
}

export function CsvLink({ query, of }: { query: Query | undefined; of: string }): VNode {
  return (
    <a
      class="button"
      href={query && addressOf({ ...query, format: "csv" })}
      download
      aria-label={`Download ${of} as CSV`}
    >
      <Icon name="download" />
      CSV
    </a>
  );
}

/** Holds the place of something that is loading. */
export function Placeholder({ shape }: { shape: "figure" | "line" | "plot" }): VNode {
  return <span class={`placeholder ${shape}`} />;
}

export function Note({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="note" role="status">
      {children}
    </p>
  );
}
