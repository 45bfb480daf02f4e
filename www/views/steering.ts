// Taking a search further, and the budget that it and every new search get.

import { html, type TemplateResult } from "lit";
import { wording } from "../wording/index.js";
import { options } from "./fields.js";
import type { Local, View } from "./view.js";

export function steeringView({ bench, local, set }: View): TemplateResult {
  const words = wording.steering;
  const { passes, seconds } = bench.request.settings;
  const unit = seconds ? "seconds" : passes ? "passes" : local.budgetUnit;

  const note = (event: Event) => {
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    const budgetUnit = fields.get("unit") as Local["budgetUnit"];
    // An amount in one unit would be absurd in the other.
    const amount = (budgetUnit === unit && Number(fields.get("amount"))) || undefined;
    set({ budgetUnit });
    bench.note({ passes: undefined, seconds: undefined, [budgetUnit]: amount });
  };
  const searchFurther = (event: Event) => {
    event.preventDefault();
    const { passes, seconds } = bench.request.settings;
    bench.refine({ action: "search-further", passes, seconds });
  };

  return html`
    <form class="steering" @change=${note} @submit=${searchFurther}>
      <button ?disabled=${bench.activity !== undefined}>${words.further}</button>
      <label>
        ${words.budget}
        <input
          type="number" name="amount" min="1" placeholder=${wording.settings.automatic}
          .value=${String(seconds ?? passes ?? "")}
        />
      </label>
      <select name="unit" aria-label=${words.unit}>${options(words.units, unit)}</select>
    </form>
  `;
}
