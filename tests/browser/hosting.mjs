// Keyhole on one origin, and a teacher's pages on another.

import { lorikeet } from "./graphs.mjs";
import { SHARED, startServer } from "./server.mjs";
import { startSite } from "./site.mjs";

/** Attributes for a job that takes a moment: four windows, on one worker. */
export const QUICK = 'device="cpu" workers="1" window="112" stride="112"';
export const ENGINE_FILES = /\.wasm$|^models\//;

export async function startHosting() {
  const site = await startSite({ headers: SHARED });
  const course = await startServer({ folders: { "reveal/": "node_modules/reveal.js/dist/" } });
  course.files.set("dog.keyhole.json", JSON.stringify(lorikeet()));
  return {
    site,
    course,
    script: `<script type="module" src="${site.base}keyhole.js"></script>`,

    /** Runs a test on a page of the teacher's. Both servers' logs start afresh. */
    visit(html, test, options) {
      course.files.set(
        "page.html",
        `<!doctype html><meta charset="utf-8"><title>Course</title>${html}`,
      );
      for (const { received } of [site, course]) received.length = 0;
      return site.visit(`${course.base}page.html`, test, options);
    },

    async stop() {
      await site.stop();
      course.stop();
    },
  };
}

export const press = (page, name) => page.getByRole("button", { name }).first().click();

/** Presses a button, and gives the download that it starts. */
export async function downloadBy(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return download;
}

/** Sets attributes of the element that `locator` finds. */
export function setAttributes(locator, attributes) {
  return locator.evaluate((element, attributes) => {
    for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
    return element.updateComplete;
  }, attributes);
}
