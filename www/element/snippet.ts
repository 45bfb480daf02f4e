// The HTML that shows what is on screen in someone else's page.

import { toUrl } from "../api/download.js";
import { onSite } from "../api/site-files.js";
import { parametersOf } from "./address.js";
import { EXPORT_PAGE, FIGURE_PANELS, markup } from "./handout.js";
import type { Request } from "./request.js";

export type Way = "script" | "iframe";

/** Stands for the site where there is none to name: in the offline file, or in an app's bundle. */
export const SOME_SITE = "https://example.org/keyhole/";
const FRAME = { title: "Keyhole", width: "100%", height: "720", style: "border: 0" };

export function siteAddress(): string {
  const { href } = onSite(EXPORT_PAGE);
  const isSite = href.endsWith(`/${EXPORT_PAGE}`) && !href.includes("/node_modules/");
  return isSite ? href.slice(0, -EXPORT_PAGE.length) : SOME_SITE;
}

/** Whether an address can say it all. If the photo or the model is the user's own, it takes a file. */
export function isAddressable(way: Way, request: Request): boolean {
  const { sample, src } = Object.fromEntries(parametersOf(request));
  const { model, preprocessing, labels } = request.model;
  const isOwnModel = !request.savedModel && (Array.isArray(model) || preprocessing || labels);
  // In a frame the site's policy holds, which lets it read no other site's files.
  const isInReach =
    src && (way === "script" || toUrl(src).origin === new URL(siteAddress()).origin);
  return Boolean(sample || isInReach) && !isOwnModel;
}

/** `file` lies beside the page: a saved explanation for a script, or an exported page for a frame. */
export function snippet(way: Way, request: Request, file?: string): string {
  const site = siteAddress();
  const panels = FIGURE_PANELS.join(" ");
  const fileUrl = file && encodeURIComponent(file);
  const choices = fileUrl ? { src: fileUrl } : portable(request);
  if (way === "iframe") {
    const src = fileUrl ?? `${site}?${new URLSearchParams({ ...choices, panels })}`;
    return markup("iframe", "", { src, ...FRAME });
  }
  return [
    markup("script", "", { type: "module", src: `${site}keyhole.js` }),
    markup("keyhole-explainer", "", { ...choices, panels }),
  ].join("\n");
}

/** The reader's device is their own affair, and a path must not depend on this page's address. */
function portable(request: Request): Record<string, string> {
  const all = Object.fromEntries(parametersOf(request));
  const { device, workers, src, class: target, ...choices } = all;
  return { ...(src && { src: toUrl(src).href }), ...choices, ...(target && { target }) };
}
