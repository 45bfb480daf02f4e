export const range = (length) => Array.from({ length }, (_, i) => i);

/** Gives whole numbers below a limit, by the Park–Miller generator. */
export function seeded(seed) {
  let state = 7919 * (seed + 1);
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}
