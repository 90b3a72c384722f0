declare module "minhash" {
  export class Minhash {
    constructor(options?: { numPerm?: number });
    update(item: string): void;
    jaccard(other: Minhash): number;
  }
}
