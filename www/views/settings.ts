// The settings of the chosen method, each with what a change would cost. A change takes effect at once.

import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { chooseSettings } from "../element/actions.js";
import { Costs } from "../element/costs.js";
import { Pace } from "../element/pace.js";
import { withMethod } from "../element/request.js";
import type { Workbench } from "../element/workbench.js";
import type { DeviceChoice, Settings } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { button, choiceField } from "./fields.js";
import { KINDS, type Name, type Setting } from "./setting-fields.js";
import type { View } from "./view.js";

const words = wording.settings;

export function settingsView(view: View): TemplateResult {
  const { bench } = view;
  const { settings } = bench.request;
  const { method = "occlusion" } = settings;
  const costs = bench.part(Costs);
  const names = (Object.keys(KINDS) as Name[]).filter((name) => costs.used.includes(name));
  const fields = names.map((name) => settingOf(view, name));
  const alternatives = ({ name, inForce }: Setting) => {
    const { typed } = costs;
    const values =
      typed?.name === name
        ? [[`${typed.value}`, typed.value] as const]
        : KINDS[name].alternatives(inForce);
    return values.map(([text, value]) => ({ text, change: { [name]: value } as Settings }));
  };
  costs.ask(
    settings,
    fields.flatMap(alternatives).map(({ change }) => change),
  );

  const passes = costs.passes(settings);
  const secondsPerPass = bench.part(Pace).secondsPerPass(method);
  const time = (count: number) =>
    secondsPerPass ? wording.cost.time(count * secondsPerPass) : undefined;
  const costOf = (field: Setting) => {
    const priced = alternatives(field).map(({ text, change }) => ({
      text,
      count: costs.passes({ ...settings, ...change }),
    }));
    const texts = priced.flatMap(({ text, count }) =>
      count && count !== passes
        ? wording.cost.alternative(text, wording.cost.of(count, time(count)))
        : [],
    );
    const isSame =
      passes !== undefined && (priced.length === 0 || priced.some(({ count }) => count));
    return texts.join(" · ") || (isSame ? wording.cost.none : "");
  };
  const fieldView = (field: Setting) => {
    const { name } = field;
    const type = ({ target }: Event) => {
      const value = (target as HTMLInputElement).valueAsNumber;
      costs.typed = Number.isFinite(value) ? { name, value } : undefined;
      bench.changed();
    };
    return html`<div class="setting ${KINDS[name].isWide ? "wide" : ""}" @input=${type}>
      ${KINDS[name].control(words.names[name], field)}
      <p class="note cost">${costOf(field)}</p>
    </div>`;
  };
  const reset = () => bench.ask({ settings: withMethod({ class: settings.class }, method) });
  return html`<section class="panel settings" aria-label=${words.heading}>
    <p class="total">${passes && wording.cost.asSet(passes, time(passes), wording.cost.hedges[method])} ${button(words.reset, reset, "link")}</p>
    ${repeat(fields, ({ name }) => name, fieldView)} ${modelFields(bench)}
  </section>`;
}

function settingOf(view: View, name: Name): Setting {
  const { bench } = view;
  const { request, shown } = bench;
  const { settings: used, method } = shown?.result ?? {};
  const isOfThisMethod = method === (request.settings.method ?? "occlusion");
  const chosen = request.settings[name];
  return {
    view,
    name,
    chosen,
    inForce: chosen ?? (isOfThisMethod && !bench.activity ? used?.[name] : undefined),
    choose(value) {
      bench.part(Costs).typed = undefined;
      // The marked patches are numbered on the old grid.
      chooseSettings(bench, { [name]: value, ...(name === "grid" && { require: [], forbid: [] }) });
    },
  };
}

function modelFields(bench: Workbench): TemplateResult {
  const { fit, model, savedModel } = bench.request;
  const chooseDevice = (device: DeviceChoice) =>
    bench.ask({ model: { ...model, device }, savedModel: savedModel && { ...savedModel, device } });
  return html`<div class="fields wide">
    ${savedModel ? nothing : choiceField(words.fit, words.fits, fit ?? "crop", (fit) => bench.ask({ fit }))}
    ${choiceField(words.device, words.devices, model.device ?? "auto", chooseDevice)}
  </div>`;
}
