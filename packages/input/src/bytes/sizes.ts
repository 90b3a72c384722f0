/** In powers of 1,000. */
export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes * 1.0005)) / 3));
  return power === 0 ? `${Math.round(bytes)} B` : `${(bytes / 1000 ** power).toPrecision(3)} ${" KMG"[power]}B`;
}
