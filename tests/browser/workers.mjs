// Lets a test run code of its own in each of Keyhole's workers, before Keyhole's.

/** The workers that the page starts from now on get these scripts in turn, and then the last again. */
export function prependToWorkers(page, scripts) {
  return page.evaluate((scripts) => {
    window.workersStarted = 0;
    window.Worker = class extends Worker {
      constructor(url) {
        const first = scripts[Math.min(window.workersStarted++, scripts.length - 1)];
        const parts = [first, `;importScripts("${url}")`];
        super(URL.createObjectURL(new Blob(parts, { type: "text/javascript" })));
      }
    };
  }, scripts);
}
