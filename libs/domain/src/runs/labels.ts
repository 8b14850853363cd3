import { ForgeError } from '../errors';
import { LIMITS } from '../limits';
import { isBranch, type JsonObject } from '../values/json';
import type { Scope } from '../values/scope';
import { fillValue } from '../values/template';
import { firstLine, toText } from '../values/text';

/** What a run is about, such as `{order: '1001'}`. */
export type Labels = Record<string, string>;

export const LABEL_NAME_HINT = `a label's name starts with a letter or a digit, and has at most ${LIMITS.labelNameChars} letters, digits and _ - . /`;

export function isLabelName(name: string): boolean {
  return name.length <= LIMITS.labelNameChars && /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_./-]*$/u.test(name);
}

/** The same however it was typed or filled in, so that a filter finds it. */
function asLabelValue(text: string): string {
  return firstLine(text.trim().toWellFormed().normalize(), LIMITS.labelValueChars);
}

function refuse(message: string): never {
  throw new ForgeError('BAD_INPUT', message, { field: 'labels' });
}

/** Labels that a caller gave, to a run or to a filter. */
export function readLabels(given: JsonObject | null | undefined): Labels {
  if (typeof (given ?? {}) !== 'object' || Array.isArray(given))
    refuse('Give labels as an object, such as {"order": "1001"}.');
  const entries = Object.entries(given ?? {});
  if (entries.length > LIMITS.labels) refuse(`Give at most ${LIMITS.labels} labels.`);
  return Object.fromEntries(
    entries.map(([written, value]) => {
      const name = written.trim().normalize();
      if (!isLabelName(name)) refuse(`"${firstLine(name, 80)}" will not do: ${LABEL_NAME_HINT}`);
      const text = value === null || isBranch(value) ? '' : toText(value).trim();
      const line = text.length <= LIMITS.labelValueChars && asLabelValue(text);
      return [
        name,
        line || refuse(`The label ${name} takes text of 1 to ${LIMITS.labelValueChars} characters.`),
      ];
    }),
  );
}

/** As a person types them: one on each line, as `order=1001` or `order: 1001`. */
export function readLabelLines(text: string): Labels {
  const labels = new Map<string, string>();
  for (const line of text.split('\n').filter((each) => each.trim())) {
    const at = line.search(/[=:]/);
    if (at < 0) refuse(`Write "${firstLine(line, 80)}" as a name and a value, such as order=1001.`);
    const [name, value] = [line.slice(0, at).trim().normalize(), line.slice(at + 1).trim()];
    if ((labels.get(name) ?? value) !== value)
      refuse(`A run has one value for a label, and ${firstLine(name, 80)} was given two.`);
    labels.set(name, value);
  }
  return readLabels(Object.fromEntries(labels));
}

/** A label is no reason to refuse a run, so one whose template fails or comes to nothing is left out. */
export function fillLabels(templates: Labels | undefined, scope: Scope): Labels {
  const filled = Object.entries(templates ?? {}).flatMap(([name, template]): [string, string][] => {
    try {
      const value = asLabelValue(toText(fillValue(template, scope) ?? ''));
      return value ? [[name.normalize(), value]] : [];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(filled);
}

/** As a run's row holds them. The later of two with one name wins. */
export function joinLabels(...sets: (Labels | null | undefined)[]): Labels | null {
  const entries = sets.flatMap((set) => Object.entries(set ?? {}));
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

/** Each as `name=value`. */
export function spellLabels(labels: Labels | null | undefined): string[] {
  return Object.entries(labels ?? {}).map(([name, value]) => `${name}=${value}`);
}
