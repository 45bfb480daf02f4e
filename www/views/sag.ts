// A structured attention graph: its roots first, then the graph, and a node's exact model input.

import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { ref } from "lit/directives/ref.js";
import type { Explanation, Sag, SagNode } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { decimal, firstName, share } from "./format.js";
import { graphView } from "./graph.js";
import { hidden, pictureDefinitions } from "./patches.js";
import { steeringView } from "./steering.js";
import type { View } from "./view.js";

const words = wording.graph;

export function sagView(view: View, result: Explanation, sag: Sag): TemplateResult {
  const { bench, set } = view;
  const { pictures, target } = result;
  const isBusy = bench.activity !== undefined;
  const roots = sag.nodes.filter((node) => node.root);
  const [smallest] = roots;
  const relative = (node: SagNode) => share(node.probability / target.probability);
  const inspect = (node: SagNode) => set({ inspected: { result, node } });
  const expand = ({ patches }: SagNode) => bench.refine({ action: "expand", patches });

  const rootView = (node: SagNode, index: number) => html`
    <button type="button" @click=${() => inspect(node)}>
      <svg viewBox="0 0 ${pictures.width} ${pictures.height}" aria-hidden="true">
        ${hidden({ pictures: "sag", id: `root-${index}`, patches: node.patches, grid: sag.grid, size: pictures, ghost: true })}
      </svg>
      <span>${words.root(node.patches.length)} <strong>${relative(node)}</strong></span>
      <span class="note">${words.absolute(decimal(node.probability))}</span>
    </button>
  `;

  if (!smallest) {
    return html`${isBusy ? html`<p class="finding">${words.searching}</p>` : nothing} ${steeringView(view)}`;
  }
  return html`
    <svg class="definitions" aria-hidden="true">${pictureDefinitions(pictures, "sag")}</svg>
    <p class="finding">
      ${words.finding(smallest.patches.length, sag.grid ** 2, relative(smallest))}
      ${sag.roots.length > roots.length ? words.found(sag.roots.length, roots.length) : nothing}
    </p>
    <div class="roots" role="group" aria-label=${words.roots}>${roots.map(rootView)}</div>
    ${steeringView(view)}
    <h3>${words.heading}</h3>
    <p class="note reading">${words.reading}</p>
    ${guard([result, isBusy], () => graphView(result, sag, { inspect, expand: isBusy ? undefined : expand }))}
    ${exactView(view)}
  `;
}

function showModal(dialog?: Element): void {
  // Lit calls this before the dialog is in the document.
  queueMicrotask(() => dialog?.isConnected && (dialog as HTMLDialogElement).showModal());
}

function exactView({ local, set }: View): TemplateResult | typeof nothing {
  if (!local.inspected) return nothing;
  const { result, node } = local.inspected;
  const { pictures, target, sag } = result;
  const { patches, probability } = node;
  const caption = words.exactCaption(
    patches.length,
    firstName(target.label),
    decimal(probability),
    share(probability / target.probability),
  );
  return html`
    <dialog closedby="any" aria-labelledby="exact" ${ref(showModal)} @close=${() => set({ inspected: undefined })}>
      <h3 id="exact">${words.exact}</h3>
      <svg viewBox="0 0 ${pictures.width} ${pictures.height}" role="img" aria-label=${words.exact}>
        ${pictureDefinitions(pictures, "exact")}
        ${hidden({ pictures: "exact", id: "exact-mask", patches, grid: (sag as Sag).grid, size: pictures, ghost: false })}
      </svg>
      <p>${caption}</p>
      <form method="dialog">
        <span class="note">${words.patchList(patches)}</span>
        <button>${words.close}</button>
      </form>
    </dialog>
  `;
}
