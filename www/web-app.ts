// Has the site kept for use offline, and says in the footer how that stands.

import { isSingleFile } from "./api/site-files.js";
import { wording } from "./wording/index.js";

/** The first explanation has the connection to itself. */
const INSTALL_AFTER_MS = 3000;

export function becomeWebApp(): void {
  // Someone who reads a course page has not asked for a copy of the site in its frame.
  if (isSingleFile || self !== top) return;
  // It fails where storage is denied, and over plain HTTP. The page then just needs its network.
  keepCurrent().catch(() => undefined);
}

async function keepCurrent(): Promise<void> {
  const { serviceWorker, connection } = navigator as Navigator & {
    connection?: { saveData: boolean };
  };
  const kept = await serviceWorker.getRegistration();
  // A newer release may take over only now, while there is no work on the page to lose.
  if (kept?.waiting && kept.scope === new URL(".", location.href).href) {
    serviceWorker.addEventListener("controllerchange", () => location.reload());
    kept.waiting.postMessage("stop waiting");
  }
  if (connection?.saveData && !matchMedia("(display-mode: standalone)").matches) return;
  await new Promise((resolve) => setTimeout(resolve, INSTALL_AFTER_MS));
  await register();
}

async function register(): Promise<void> {
  const registration = await navigator.serviceWorker.register("./service-worker.js");
  const report = () => {
    const { active, waiting } = registration;
    const words = waiting ? wording.webApp.newer : wording.webApp.kept;
    if (active) document.getElementById("web-app")?.replaceChildren(words);
  };
  const watch = () => registration.installing?.addEventListener("statechange", report);
  registration.addEventListener("updatefound", watch);
  watch();
  report();
  await registration.update();
}
