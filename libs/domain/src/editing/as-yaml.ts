import type { z } from 'zod';
import { identifier } from '../definitions/fields';
import { definitionKinds, type Runnable } from '../definitions/kinds';
import { readDocuments } from '../definitions/reading/documents';
import { readShape } from '../definitions/reading/shape';
import { flatSteps } from '../definitions/steps';
import { toYaml } from '../definitions/write';
import { childOf, isJsonObject, type JsonObject } from '../values/json';

/** What `readShape` made of a value, with everything that it refused put back as it was written. */
function refill(read: unknown, written: unknown): unknown {
  if (read === undefined) return written;
  if (Array.isArray(read)) {
    const items: unknown[] = Array.isArray(written) ? written : [written];
    return read.map((item, index) => refill(item, items[index]));
  }
  if (!isJsonObject(read) || !isJsonObject(written)) return read;
  const keys = new Set([...Object.keys(read), ...Object.keys(written)]);
  return Object.fromEntries([...keys].map((key) => [key, refill(childOf(read, key), childOf(written, key))]));
}

/** In the long form and the usual order, whether or not it is valid. */
function tidy(kind: Runnable['kind'], value: JsonObject | Runnable): Runnable {
  return refill(readShape(definitionKinds[kind].schema, value).unchecked, value) as Runnable;
}

/** A value of the right type that is, say, empty or too large. A form can hold it and point at it. */
function fitsAForm(issue: z.core.$ZodIssue): boolean {
  if (issue.code === 'invalid_union') return issue.errors.some((option) => option.every(fitsAForm));
  return ['too_small', 'too_big', 'invalid_format', 'custom'].includes(issue.code);
}

/** The agent or workflow in a text, unless forms could not hold the whole of it. It need not be valid. */
export function readEdited(text: string): Runnable | undefined {
  const { documents, problems } = readDocuments({ path: 'edited', text });
  const [document, another] = documents;
  if (!document || another) return undefined;
  if ([...problems, ...document.problems].some(({ severity }) => severity === 'error')) return undefined;
  if (!isJsonObject(document.value)) return undefined;
  const { $schema, ...fields } = document.value;
  const kind = typeof fields.kind === 'string' ? fields.kind.toLowerCase() : undefined;
  if (kind !== 'agent' && kind !== 'workflow') return undefined;
  const edited = tidy(kind, { ...fields, kind });
  if (!(definitionKinds[kind].schema.safeParse(edited).error?.issues ?? []).every(fitsAForm))
    return undefined;
  // The editor tells steps apart by their ids.
  const steps = flatSteps(edited);
  const ids = new Set(steps.map(({ id }) => id).filter((id) => identifier.safeParse(id).success));
  return ids.size === steps.length ? edited : undefined;
}

export function editedToYaml(edited: Runnable): string {
  return toYaml([tidy(edited.kind, edited)]);
}
