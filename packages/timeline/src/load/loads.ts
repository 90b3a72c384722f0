import type { Period } from "@pds/calendar";
import type { Add } from "../sketch-kind";
import { Intake, type Parts } from "./intake";

/** The loads that have one counter. They take turns, and until the last has ended the counter takes only their rows. */
export class Loads<Sketch> {
  areUnderWay = false;
  /** The load that was asked for last. It never rejects. */
  last: Promise<unknown> | undefined = undefined;
  private readonly parts: Parts<Sketch>;
  private intake: Intake<Sketch> | undefined = undefined;

  constructor(parts: Parts<Sketch>) {
    this.parts = parts;
  }

  /** `load` has waited for `last`. */
  enqueue(load: Promise<unknown>): void {
    const end = (): void => {
      this.intake = undefined;
      if (this.last === last) this.areUnderWay = false;
    };
    const last = load.then(end, end);
    this.last = last;
    this.areUnderWay = true;
  }

  /** A source goes on under the spelling of the zone that it began under, since only those keys know what they have of it. */
  async begin(source: string, id: bigint): Promise<Intake<Sketch>> {
    const { archive } = await this.parts.gate.toWrite();
    const intakes = archive.keys.cursorPrefixes.map(
      (_, spelling) => new Intake(this.parts, archive, source, id, spelling),
    );
    await Promise.all(intakes.map((intake) => intake.readCursor()));
    this.intake = intakes.find(({ hasBegun }) => hasBegun) ?? intakes[0];
    return this.intake;
  }

  record<Value>(key: string, period: Period | undefined, add: Add<Sketch, Value>, value: Value): void {
    const { intake } = this;
    if (intake?.row === undefined) {
      throw new Error("loadOnce has this counter, and it takes nothing else until that ends. Open a second one.");
    }
    intake.record(intake.row, key, period, add, value);
  }
}
