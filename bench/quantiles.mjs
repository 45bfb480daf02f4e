/** The median and the 90th percentile, to a tenth. */
export function quantiles(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share) => Number(sorted[Math.floor(share * sorted.length)].toFixed(1));
  return { median: at(0.5), p90: at(0.9) };
}
