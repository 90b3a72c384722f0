import { cpus } from "node:os";
import { countOf } from "../printing/units";

export function describeMachine(): string {
  const cores = cpus();
  const processor = `${countOf(cores.length, "core")} of ${cores[0]?.model}`;
  return `Node ${process.versions.node} on ${processor}, ${process.platform} ${process.arch}`;
}
