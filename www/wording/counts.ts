// English plurals.

export const count = (n: number, one: string, many = `${one}s`) =>
  `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
export const patches = (n: number) => count(n, "patch", "patches");
export const passes = (n: number) => count(n, "pass", "passes");
