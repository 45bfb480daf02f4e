// Labelled form controls.

import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";

export function options<T extends string>(names: Record<T, string>, chosen: T): TemplateResult[] {
  return Object.entries<string>(names).map(
    ([value, name]) => html`<option value=${value} .selected=${value === chosen}>${name}</option>`,
  );
}

export function choiceField<T extends string>(
  label: string,
  names: Record<T, string>,
  chosen: T,
  choose: (value: T) => void,
): TemplateResult {
  const change = (event: Event) => choose((event.target as HTMLSelectElement).value as T);
  return html`<label class="field">
    <span>${label}</span><select @change=${change}>${options(names, chosen)}</select>
  </label>`;
}

/** An empty field means the default, which the placeholder names. */
export function numberField(
  label: string,
  value: number | undefined,
  placeholder: string | number,
  choose: (value: number | undefined) => void,
): TemplateResult {
  const change = (event: Event) => {
    const input = event.target as HTMLInputElement;
    choose(input.value === "" ? undefined : input.valueAsNumber);
  };
  return html`<label class="field">
    <span>${label}</span>
    <input type="number" min="0" placeholder=${placeholder} .value=${String(value ?? "")} @change=${change} />
  </label>`;
}

export function radio(name: string, checked: boolean, choose: () => void): TemplateResult {
  return html`<input type="radio" name=${name} .checked=${live(checked)} @change=${choose} />`;
}

/** A key handler that makes an SVG shape act as a button does. */
export function onActivate(act: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  };
}

export function button(
  label: string,
  act: () => void,
  look: "" | "primary" | "link" = "",
): TemplateResult {
  return html`<button type="button" class=${look} @click=${act}>${label}</button>`;
}
