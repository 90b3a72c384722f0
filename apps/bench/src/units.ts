export function formatCount(count: number): string {
  return Math.round(count).toLocaleString("en-US");
}

/** In powers of 1,000. */
export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes * 1.0005)) / 3));
  return power === 0 ? `${Math.round(bytes)} B` : `${(bytes / 1000 ** power).toPrecision(3)} ${" KMG"[power]}B`;
}

export function formatMilliseconds(milliseconds: number): string {
  return milliseconds < 999.5 ? `${milliseconds.toPrecision(3)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;
}
