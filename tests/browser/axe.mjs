import assert from "node:assert/strict";
import axe from "axe-core";

/** Checks all that the page now shows against axe's default rules, shadow trees included. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => axe.run());
  assert.ok(passes.length > 0);
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
  );
  assert.deepEqual(found, []);
}
