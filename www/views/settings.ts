// The settings of the chosen method. A change takes effect at once.

import { html, nothing, type TemplateResult } from "lit";
import { chooseSettings } from "../element/actions.js";
import type { DeviceChoice, Settings } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { choiceField, numberField } from "./fields.js";
import { DEFAULT_GRID } from "./patches.js";
import type { View } from "./view.js";

export function settingsView({ bench }: View): TemplateResult {
  const words = wording.settings;
  const { settings, fit, model, savedModel } = bench.request;
  const { method = "occlusion", baseline = "black", search = "auto", grid } = settings;
  const used = bench.shown?.result?.settings;
  const choose = (changes: Settings) => chooseSettings(bench, changes);
  const number = (name: "window" | "stride" | "views" | "seed") =>
    numberField(words[name], settings[name], used?.[name] ?? words.automatic, (value) =>
      choose({ [name]: value }),
    );

  const chooseDevice = (device: DeviceChoice) =>
    bench.ask({ model: { ...model, device }, savedModel: savedModel && { ...savedModel, device } });

  const ofGraph = () => [
    choiceField(words.search, words.searches, search, (search) => choose({ search })),
    // The marked patches are numbered on the old grid.
    numberField(words.grid, grid, DEFAULT_GRID, (grid) =>
      choose({ grid, require: [], forbid: [] }),
    ),
  ];
  const ofHeatmap = () => [number("window"), number("stride")];
  return html`
    <section class="panel fields" aria-label=${words.heading}>
      ${choiceField(words.baseline, words.baselines, baseline, (baseline) => choose({ baseline }))}
      ${savedModel ? nothing : choiceField(words.fit, words.fits, fit ?? "crop", (fit) => bench.ask({ fit }))}
      ${method === "sag" ? ofGraph() : nothing} ${method === "sag" ? nothing : ofHeatmap()}
      ${method === "subspace" ? number("views") : nothing}
      ${method === "occlusion" ? nothing : number("seed")}
      ${choiceField(words.device, words.devices, model.device ?? "auto", chooseDevice)}
    </section>
  `;
}
