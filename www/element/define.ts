import { ExplainerElement } from "./explainer-element.js";

if (!customElements.get("keyhole-explainer")) {
  customElements.define("keyhole-explainer", ExplainerElement);
}
