import { readUndoId } from '../runs/parts';
import { groupBy } from '../values/group';
import { canonicalJson, type Json } from '../values/json';

// A place names a visit in terms that two runs of different versions share, such as `/refund#2[5]`.

/** `key` names a run within its tree, and the places of its visits begin with `base`. */
export interface RunPlace {
  key: string;
  base: string;
}

export const TOP_PLACE: RunPlace = { key: '', base: '' };

/** `count` says which visit of the step it is, from 1. */
export function placeOfVisit({ base }: RunPlace, stepId: string, count: number): string {
  return `${base}/${stepId}#${count}`;
}

export function placeOfItem(visit: string, name: string): string {
  return `${visit}[${name}]`;
}

export function placeOfUndo(undone: string, stepId: string): string {
  return `${undone}~${readUndoId(stepId).role}`;
}

/** A block that is entered once adds nothing to its steps' places, so steps can move into one or out of it. */
export function placeOfPart(around: RunPlace, holder: string, callKey: string, count: number): RunPlace {
  const isFirst = count === 1 && holder.endsWith('#1');
  return { key: `${holder}{${callKey}}@${count}`, base: isFirst ? around.base : `${holder}@${count}` };
}

export function placeOfChild(caller: string, name: string, count: number): RunPlace {
  const key = `${caller}>${name}#${count}`;
  return { key, base: key };
}

export function placeOfCleanup({ key, base }: RunPlace): RunPlace {
  return { key: `${key}!`, base };
}

/**
 * Names each item by the index of the recorded one that it stands for, or else as new. Equal values pair first, so that
 * a list may be filtered or sorted. The rest pair by position, if the list is as long as it was.
 */
export function nameItems(recorded: Json[], values: Json[]): string[] {
  const left = groupBy([...recorded.keys()], (index) => canonicalJson(recorded[index] ?? null));
  const paired = values.map((value) => left.get(canonicalJson(value))?.shift());
  const taken = new Set(paired);
  const isAsLong = recorded.length === values.length;
  return paired.map((found, index) => String(found ?? (isAsLong && !taken.has(index) ? index : `+${index}`)));
}
