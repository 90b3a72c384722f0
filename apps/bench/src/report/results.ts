import type { Row } from "../compare/rows";
import type { JobName } from "../jobs/all";
import type { Figure } from "../jobs/figure";
import type { Accuracy } from "../measuring/accuracy";
import type { Timing } from "../speed/race";
import type { Ratio } from "../speed/ratios";

/** What one run measured. A part that was not asked for is missing. */
export interface Results {
  environment: string;
  speed?: { timings: Timing[]; ratios: Ratio[] };
  accuracy?: Accuracy;
  memory?: Row[];
  figures: (Figure & { job: JobName })[];
}
