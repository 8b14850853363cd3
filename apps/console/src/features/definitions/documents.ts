import type { Json, Runnable } from '@forge/domain';

/** The schema types a document as any JSON, but the server has validated it. */
export function asRunnable(document: Json): Runnable {
  return document as Runnable;
}
