declare module "fast-write-atomic" {
  const writeAtomic: { promise(path: string, content: Uint8Array): Promise<void> };
  export default writeAtomic;
}
