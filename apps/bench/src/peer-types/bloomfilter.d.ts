declare module "bloomfilter" {
  export class BloomFilter {
    static withTargetError(capacity: number, errorRate: number): BloomFilter;
    add(key: string | number): void;
    test(key: string | number): boolean;
  }
}
