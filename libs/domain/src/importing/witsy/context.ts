import type { Finding, Path } from '../../definitions/parts';
import { isJsonObject, type Json } from '../../values/json';

/** What the workspace has, to which another product's names are matched. */
export interface ImportTarget {
  models: { name: string; id: string }[];
  /** Under their full names. `untrusted` says whether an import, which is untrusted, can use it at once. */
  tools: { name: string; untrusted: boolean }[];
}

export interface WitsyContext extends ImportTarget {
  /** The names of the agents in this import, by their uuid. */
  coAgents: ReadonlyMap<Json | undefined, string>;
  report(finding: Finding): void;
}

export function warn(context: WitsyContext, path: Path, message: string): void {
  context.report({ severity: 'warning', path, message });
}

/** Witsy writes what is unset as null, as empty text or as an empty list. */
export function isSet(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isJsonObject(value)) return Object.values(value).some(isSet);
  return value !== undefined && value !== null && value !== '';
}

export function itemsOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}
