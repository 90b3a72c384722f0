export function formatCount(count: number): string {
  return Math.round(count).toLocaleString("en-US");
}

export function formatMilliseconds(milliseconds: number): string {
  return milliseconds < 999.5 ? `${milliseconds.toPrecision(3)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;
}
