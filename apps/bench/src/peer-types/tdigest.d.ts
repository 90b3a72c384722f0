declare module "tdigest" {
  interface Centroid {
    mean: number;
    n: number;
  }
  export class TDigest {
    push(values: number | readonly number[]): void;
    push_centroid(centroids: Centroid[]): void;
    compress(): void;
    percentile(q: number): number;
    toArray(): Centroid[];
  }
}
