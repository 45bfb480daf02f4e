// The page is the element, with the address's parameters as its attributes.

import "./keyhole.js";
import { ATTRIBUTES } from "./element/attributes.js";

const element = document.querySelector("keyhole-explainer");
for (const [name, value] of new URLSearchParams(location.search)) {
  // In an address `class` cannot be meant as styling, so a wrong one is an error.
  if (ATTRIBUTES.includes(name)) element?.setAttribute(name === "class" ? "target" : name, value);
}
