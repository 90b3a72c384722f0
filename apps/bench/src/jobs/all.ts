import { topFigures, viewsFigures } from "./analytics";
import { claimsFigures } from "./claims";
import { commandFigures } from "./command";
import { cuckooFigures } from "./cuckoo";
import { dashboardFigures } from "./dashboard";
import type { Figure } from "./figure";
import { frequencyFigures } from "./frequency";
import { frontierFigures } from "./frontier";
import { guardFigures } from "./guard";
import { hasherFigures, scalingFigures } from "./hashing";
import { interopFigures } from "./interop";
import { largeFigures } from "./large";
import { minhashFigures } from "./minhash";
import { quantilesFigures } from "./quantiles";
import { ribbonFigures } from "./ribbon";
import { smallFigures } from "./small";
import { storedSizeFigures } from "./stored-sizes";
import { stallFigures } from "./stores";
import { storiesFigures } from "./stories";
import { thetaFigures } from "./theta";
import { counterFigures, postgresFigures, redisFigures, sqliteFigures } from "./visitors";

/** It does `scale` times its full work, and may keep files in `folder`. */
type Job = (scale: number, folder: string) => Figure[] | Promise<Figure[]>;

// In this order: the hashers' comparison mixes two of them in one process, which would slow what came after it.
export const JOBS = {
  small: smallFigures,
  counter: counterFigures,
  dashboard: dashboardFigures,
  redis: redisFigures,
  sizes: storedSizeFigures,
  views: viewsFigures,
  top: topFigures,
  sqlite: sqliteFigures,
  postgres: postgresFigures,
  stalls: stallFigures,
  command: commandFigures,
  large: largeFigures,
  frontier: frontierFigures,
  guard: guardFigures,
  claims: claimsFigures,
  cuckoo: cuckooFigures,
  ribbon: ribbonFigures,
  frequency: frequencyFigures,
  quantiles: quantilesFigures,
  minhash: minhashFigures,
  stories: storiesFigures,
  scaling: scalingFigures,
  theta: thetaFigures,
  interop: interopFigures,
  hashers: hasherFigures,
} satisfies Record<string, Job>;

export type JobName = keyof typeof JOBS;
