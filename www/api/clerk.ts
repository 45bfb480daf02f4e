// A worker without a model, for what Rust can say from settings or from a saved explanation alone.

import { Crew, type Member } from "./crew.js";
import { abortable } from "./errors.js";

/** It is kept this long after its last task, since questions come in bursts. */
const LINGER_MS = 10_000;

let clerk: { crew: Crew; member: Promise<Member>; tasks: number } | undefined;

export async function withClerk<T>(work: (member: Member) => Promise<T>): Promise<T> {
  if (!clerk || clerk.crew.ended.aborted) {
    const crew = new Crew();
    clerk = { crew, member: crew.hire(), tasks: 0 };
    clerk.member.catch((error: unknown) => crew.end(error));
  }
  const own = clerk;
  own.tasks++;
  try {
    return await abortable(own.member.then(work), own.crew.ended);
  } finally {
    setTimeout(() => --own.tasks > 0 || own.crew.end(undefined), LINGER_MS);
  }
}
