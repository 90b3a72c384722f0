import { checkProbability } from "../checks/options";

/** A range that holds the true count with the confidence asked for. */
export interface Bounds {
  lower: number;
  upper: number;
}

export function checkConfidence(confidence: number): void {
  checkProbability("confidence", confidence, "between 0 and 1, exclusive", (value) => value > 0 && value < 1);
}
