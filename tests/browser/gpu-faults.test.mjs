// A GPU that fails must give a sentence, not the zeros that WebGPU leaves in the answer.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startSite } from "./site.mjs";

let site;
before(async () => {
  site = await startSite();
});
after(() => site.stop());

/** Classifies once, runs `sabotage` in the workers, and gives the error of classifying again. */
async function errorAfter(sabotage) {
  const page = await site.open("blank.html");
  await page.evaluate(async () => {
    const { createExplainer } = await import("./keyhole.js");
    const model = "fixtures/timm-resnet/";
    const explainer = await createExplainer({ model, device: "gpu" });
    const image = await (await fetch("samples/dog.jpg")).blob();
    window.classify = () => explainer.classify(image);
    await window.classify();
  });
  for (const worker of page.workers()) await worker.evaluate(sabotage);
  return page.evaluate(() => window.classify().catch(({ kind, message }) => ({ kind, message })));
}

test("a dispatch that the GPU rejects is an error", async () => {
  const { kind, message } = await errorAfter(() => {
    GPUComputePassEncoder.prototype.setBindGroup = () => {};
  });
  assert.equal(kind, "device");
  assert.match(message, /^The GPU failed \(.+\)\. Choose the device "cpu"\.$/);
});

test("running out of GPU memory is named", async () => {
  const { message } = await errorAfter(() => {
    const { createBindGroup } = GPUDevice.prototype;
    GPUDevice.prototype.createBindGroup = function (descriptor) {
      const error = new GPUOutOfMemoryError("Out of memory");
      this.dispatchEvent(new GPUUncapturedErrorEvent("uncapturederror", { error }));
      return createBindGroup.call(this, descriptor);
    };
  });
  assert.match(message, /too large for this GPU's memory/);
});
