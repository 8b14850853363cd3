import type { Finding, Path } from '../../definitions/parts';
import { isJsonObject, type Json } from '../../values/json';
import type { ImportTarget } from '../convert';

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

export function textOf(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

export function itemsOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** Only what a name in Forge may hold, with `joiner` in place of the rest. Empty if that leaves nothing. */
export function slugOf(text: string, joiner: '-' | '_'): string {
  const plain = text.slice(0, 200).normalize('NFKD').replace(/\p{M}/gu, '');
  return plain
    .split(/[^A-Za-z0-9]+/)
    .filter(Boolean)
    .join(joiner)
    .slice(0, 56);
}
