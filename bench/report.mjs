// Turns measurements into rows, and prints them.

/** The most by which two runtimes' answers may differ; relative for numbers beyond ±1. */
const TOLERANCE = 1e-3;

/** A search may take another turn at a near-tie, so only what both have is compared. */
function difference(ours, theirs) {
  const shared = Object.keys(ours).filter((key) => key in theirs);
  const gaps = shared.map(
    (key) => Math.abs(ours[key] - theirs[key]) / Math.max(1, Math.abs(ours[key])),
  );
  return 2 * shared.length > Object.keys(ours).length
    ? Math.max(...gaps)
    : Number.POSITIVE_INFINITY;
}

/**
 * One row per job, against whichever of the peer's variants did that job fastest. A variant that
 * gives other answers counts only if they all do.
 */
export function compare({ model, device, jobs }, ours, peer, variants) {
  return jobs.map((job, index) => {
    const gapOf = ({ results }) => difference(ours.results[job].answer, results[job].answer);
    const bySpeed = variants.toSorted((a, b) => a.results[job].ms - b.results[job].ms);
    const best = bySpeed.find((variant) => gapOf(variant) <= TOLERANCE) ?? bySpeed[0];
    const cold = ({ loadMs, results }) => loadMs + results[job].firstMs;
    const gap = gapOf(best);
    return {
      job,
      model,
      device,
      ours_ms: ours.results[job].ms,
      peer,
      peer_ms: best.results[job].ms,
      peer_settings: best.variant,
      // Only the first job starts cold.
      ours_cold_ms: index === 0 ? cold(ours) : undefined,
      peer_cold_ms: index === 0 ? Math.min(...variants.map(cold)) : undefined,
      difference: gap,
      agrees: gap <= TOLERANCE,
    };
  });
}

const rounded = (value) => Number(value.toPrecision(3));

export function printTimes(title, { loadMs, results }) {
  const time = ([job, { ms, firstMs }]) => `${job} ${rounded(ms)} (at first ${rounded(firstMs)})`;
  console.log(
    `${title}, in ms: load ${rounded(loadMs)}, ${Object.entries(results).map(time).join(", ")}`,
  );
}

export function printRows(rows) {
  const line = (row) => ({
    model: row.model,
    job: row.job,
    peer: row.peer,
    "ours ms": rounded(row.ours_ms),
    "peer ms": rounded(row.peer_ms),
    ratio: rounded(row.peer_ms / row.ours_ms),
    ...(row.ours_cold_ms && {
      "ours cold": rounded(row.ours_cold_ms),
      "peer cold": rounded(row.peer_cold_ms),
      "cold ratio": rounded(row.peer_cold_ms / row.ours_cold_ms),
    }),
    ...(row.agrees !== undefined && {
      difference: `${row.difference.toExponential(0)}${row.agrees ? "" : " TOO LARGE"}`,
    }),
  });
  console.table(rows.map(line));
}

/** `by` is `kind` for time per operator, or `name` for time per layer. */
export function printProfile(title, costs, by) {
  const groups = {};
  for (const cost of costs) {
    const key = by === "name" ? `${cost.name} (${cost.kind})` : cost.kind;
    groups[key] ??= { calls: 0, ms: 0, MB: 0 };
    groups[key].calls += 1;
    groups[key].ms += cost.ms;
    groups[key].MB += cost.activationBytes / 1e6;
  }
  const total = costs.reduce((sum, { ms }) => sum + ms, 0);
  const line = ([key, { calls, ms, MB }]) => [
    key,
    { calls, ms: rounded(ms), "%": rounded((100 * ms) / total), MB: rounded(MB) },
  ];
  console.log(`\n${title}: ${costs.length} calls, ${rounded(total)} ms`);
  console.table(Object.fromEntries(Object.entries(groups).map(line)));
}
