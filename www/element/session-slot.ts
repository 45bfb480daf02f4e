// The open image. It stays open across methods and classes, so that nothing is scored twice.

import { fetchOk } from "../api/download.js";
import type { Explainer } from "../api/explainer.js";
import type { Session } from "../api/session.js";
import type { Description, Explanation, Fit, Prediction } from "../wasm/keyhole.js";

export interface Opened {
  session: Session;
  picture: string;
  top: Prediction[];
}

interface Key {
  content: Blob | Explanation;
  /** Every load and every edit makes a new description. */
  model: Description;
  fit?: Fit;
}

export class SessionSlot {
  #open?: Opened & Key;

  async get(
    explainer: Explainer,
    content: Blob | Explanation,
    fit: Fit | undefined,
    signal: AbortSignal,
  ): Promise<Opened & { isNew: boolean }> {
    const [open, { model }] = [this.#open, explainer];
    if (open?.content === content && open.model === model && open.fit === fit) {
      return { ...open, isNew: false };
    }
    const session = await openContent(explainer, content, fit, signal);
    try {
      const [picture, top] = await Promise.all([
        session.picture({ signal }),
        session.classify({ signal }),
      ]);
      this.empty();
      this.#open = { content, model, fit, session, picture, top };
      return { ...this.#open, isNew: true };
    } catch (error) {
      session.close();
      throw error;
    }
  }

  empty(): void {
    this.#open?.session.close();
    this.#open = undefined;
  }
}

async function openContent(
  explainer: Explainer,
  content: Blob | Explanation,
  fit: Fit | undefined,
  signal: AbortSignal,
): Promise<Session> {
  if (content instanceof Blob) return explainer.open(content, { fit, signal });
  if (content.model.id === explainer.model.id) return explainer.open(content, { signal });
  // A saved picture has been cropped already, so another model gets all of it.
  const picture = await (await fetchOk(content.pictures.input, { signal })).blob();
  return explainer.open(picture, { fit: "squash", signal });
}
