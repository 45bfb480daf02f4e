// GPUs and workers that fail, at the start and in mid-run. The answer must be the healthy one's.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { assertClose, startSite } from "./site.mjs";
import { prependToWorkers } from "./workers.mjs";

/** A software GPU takes long over a pass, so it gets 16 windows, and the CPU 169. */
const STRIDES = { gpu: 12, cpu: 3 };
const healthy = {};
let site;
before(async () => {
  site = await startSite();
  for (const stride of Object.values(STRIDES)) {
    healthy[stride] = await explain({ device: "cpu", stride });
    assert.ok(healthy[stride].scale > 1e-3);
  }
});
after(() => site.stop());

/**
 * Runs first in every worker. It counts the probes that are sent to engines, and calls `strike` at
 * once, or when the worker has sent `when.after` questions or answers.
 */
function prelude(strike, when) {
  const { postMessage } = MessagePort.prototype;
  const [news, sent] = [new BroadcastChannel("test"), { questions: 0, answers: 0 }];
  if (!when) strike?.();
  MessagePort.prototype.postMessage = function (message, ...rest) {
    postMessage.call(this, message, ...rest);
    const isQuestion = message.path?.[0] === "evaluate";
    if (isQuestion) news.postMessage(message.argumentList[1].value.length);
    const kind = isQuestion ? "questions" : message.value?.rows && "answers";
    if (kind && ++sent[kind] === when?.after && kind === when.of) strike?.();
  };
}

/** An occlusion map, with `strike` in the first `victims` workers. The first is the coordinator. */
async function explain({ device, stride = STRIDES[device], strike, when, victims = 99 }) {
  const page = await site.open("blank.html");
  const preludes = [strike, undefined].map((it) => `(${prelude})(${it}, ${JSON.stringify(when)});`);
  await prependToWorkers(page, [...Array(victims).fill(preludes[0]), preludes[1]]);
  const outcome = await page.evaluate(
    async ([device, stride]) => {
      let probes = 0;
      new BroadcastChannel("test").onmessage = ({ data }) => {
        probes += data;
      };
      const { createExplainer } = await import("./keyhole.js");
      const image = await (await fetch("samples/dog.jpg")).blob();
      try {
        const [model, preprocessing] = ["fixtures/timm-resnet/", { width: 48, height: 48 }];
        const explainer = await createExplainer({ model, preprocessing, device, workers: 1 });
        const { heatmap, passes } = await explainer.explain(image, { window: 12, stride });
        const { values, scale } = heatmap;
        return { values, scale, passes, probes, device: explainer.device };
      } catch ({ kind, message }) {
        return { kind, message };
      }
    },
    [device, stride],
  );
  const started = await page.evaluate("workersStarted");
  await page.close();
  return { ...outcome, stride, started };
}

function assertRight(outcome, kind, reason) {
  assert.equal(outcome.device?.kind, kind, outcome.message);
  assert.match(outcome.device.reason ?? "", reason);
  assertClose(outcome.values, healthy[outcome.stride].values, 1e-4, "cells");
}

const strikes = {
  wrongNumbers() {
    const { getMappedRange } = GPUBuffer.prototype;
    GPUBuffer.prototype.getMappedRange = function (...range) {
      const numbers = new Float32Array(getMappedRange.apply(this, range));
      if (this.usage & GPUBufferUsage.MAP_READ) numbers.set(numbers.map((it) => it * 1.01 + 0.01));
      return numbers.buffer;
    };
  },
  noTimestamps() {
    const { get } = Object.getOwnPropertyDescriptor(GPUAdapter.prototype, "features");
    Object.defineProperty(GPUAdapter.prototype, "features", {
      get() {
        return new Set([...get.call(this)].filter((name) => name !== "timestamp-query"));
      },
    });
  },
  noDevice() {
    GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error("It is busy"));
  },
  brokenCompiler() {
    GPUDevice.prototype.createShaderModule = () => {
      throw new Error("Internal error");
    };
  },
  rejectedDispatch() {
    GPUComputePassEncoder.prototype.setBindGroup = () => {};
  },
  outOfMemory() {
    const { createBindGroup } = GPUDevice.prototype;
    GPUDevice.prototype.createBindGroup = function (descriptor) {
      const error = new GPUOutOfMemoryError("Out of memory");
      this.dispatchEvent(new GPUUncapturedErrorEvent("uncapturederror", { error }));
      return createBindGroup.call(this, descriptor);
    };
  },
  lostDevice() {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function (descriptor) {
      this.destroy();
      return createCommandEncoder.call(this, descriptor);
    };
  },
  crash() {
    reportError(new RangeError("Out of memory"));
  },
  silentDeath() {
    close();
  },
};
/** Methods' own text is no expression. */
const strike = (name) => `({ ${strikes[name]} }).${name}`;

describe("at the start, the CPU takes over from a GPU", () => {
  for (const [name, reason] of [
    ["wrongNumbers", /wrong answer for a test image/],
    ["noTimestamps", /timestamp-query/],
    ["noDevice", /would not start/],
    ["brokenCompiler", /GPU/],
    ["rejectedDispatch", /The GPU failed \(.+\)/],
  ]) {
    test(name, async () => {
      assertRight(await explain({ device: "gpu", strike: strike(name) }), "cpu", reason);
    });
  }
});

describe("in mid-run, the job is finished and the work is kept", () => {
  /** Only the calls that were under way are made again. */
  function assertKept({ probes, passes }) {
    assert.ok(probes < 1.25 * passes, `${probes} probes were sent for ${passes} passes`);
  }
  const late = (of) => ({ of, after: Math.floor((0.8 * healthy[STRIDES.cpu].passes) / 8) });

  test("a lost device is opened again", async () => {
    const when = { of: "answers", after: 1 };
    const outcome = await explain({
      device: "gpu",
      strike: strike("lostDevice"),
      when,
      victims: 2,
    });
    assertRight(outcome, "gpu", /^$/);
    assert.equal(outcome.started, 3);
  });

  for (const [name, reason] of [
    ["lostDevice", /GPU/],
    ["outOfMemory", /ran out of memory/],
  ]) {
    test(`${name}, twice over, ends on the CPU`, async () => {
      const when = { of: "answers", after: 1 };
      assertRight(await explain({ device: "gpu", strike: strike(name), when }), "cpu", reason);
    });
  }

  for (const name of ["crash", "silentDeath"]) {
    for (const [worker, of] of [
      ["an engine", "answers"],
      ["the coordinator", "questions"],
    ]) {
      test(`${name} of ${worker}`, async () => {
        const when = late(of);
        const outcome = await explain({ device: "cpu", strike: strike(name), when, victims: 2 });
        assertRight(outcome, "cpu", /^$/);
        assert.equal(outcome.started, 3);
        assertKept(outcome);
      });
    }
  }
});

for (const of of ["answers", "questions"]) {
  test(`a crash that always comes back, after ${of}, ends in an error`, async () => {
    const when = { of, after: 1 };
    const { kind, message } = await explain({ device: "cpu", strike: strike("crash"), when });
    assert.equal(kind, "crash");
    assert.match(message, /Out of memory/);
  });
}
