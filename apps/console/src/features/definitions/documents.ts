import type { DefinitionKind, DefinitionOf, Json, Runnable } from '@forge/domain';

/** The schema types a document as any JSON, but the server has validated it. */
export function asRunnable(document: Json): Runnable {
  return document as Runnable;
}

export function asDocument<K extends DefinitionKind = DefinitionKind>(document: Json): DefinitionOf<K> {
  return document as DefinitionOf<K>;
}
