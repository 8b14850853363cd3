import { isBranch, isJsonObject, type Json, type JsonObject, objectOf } from '@forge/domain';
import { Stack } from '@mantine/core';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { readError } from '../../api/errors';
import { LeaveGuard } from '../../ui/leave-guard';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { formatExact } from '../../ui/time';
import { Value } from '../../ui/value';
import classes from './approval-card.module.css';
import type { ApprovalCardFragment } from './approvals.generated';
import { FormFields } from './form-fields';
import { placeProblems } from './form-problems';
import {
  choiceIndex,
  entriesFor,
  type Entry,
  fieldsOf,
  type FormField,
  type Problems,
  readForm,
} from './form-values';

type Asking = Pick<ApprovalCardFragment, 'form' | 'formValues' | 'revision'>;

export interface ApprovalForm {
  inputs: ReactNode;
  /** As far as they can be read. */
  values: JsonObject;
  /** Sends the values, and says whether they were taken. Problems with them show beside their fields. */
  submit: (send: (values: JsonObject | undefined) => Promise<void>) => Promise<boolean>;
}

/** The values that an approval asks for, if any. It starts afresh when another approver changes them. */
export function useApprovalForm({ form, formValues, revision }: Asking): ApprovalForm {
  const fields = useMemo(() => fieldsOf(objectOf(form)), [form]);
  const current = objectOf(formValues);
  const [typed, setTyped] = useState<{ revision: number; entries: Entry[] }>();
  const entries = typed?.revision === revision ? typed.entries : entriesFor(fields, current);
  const [problems, setProblems] = useState<Problems>(new Map());
  const [isSent, setSent] = useState(false);
  const [refusals, setRefusals] = useState(0);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), [refusals]);

  function refuse(found: Problems): false {
    setProblems(found);
    setRefusals((count) => count + 1);
    return false;
  }

  function change(changed: Entry[], path: string): void {
    setSent(false);
    setTyped({ revision, entries: changed });
    setProblems(new Map([...problems].filter(([at]) => !`${at}.`.startsWith(`${path}.`))));
  }

  async function submit(send: (values: JsonObject | undefined) => Promise<void>): Promise<boolean> {
    const read = readForm(fields, entries, current);
    if (read.problems.size > 0) return refuse(read.problems);
    try {
      await send(form ? read.values : undefined);
      setSent(true);
      return true;
    } catch (error) {
      const { field, problems: messages } = readError(error).details;
      if (field !== 'values' || !Array.isArray(messages)) throw error;
      const placed = placeProblems(fields, entries, messages.map(String));
      refuse(placed.problems);
      if (placed.rest.length > 0) throw error;
      return false;
    }
  }

  const inputs = fields.length > 0 && (
    <div ref={box} className={classes.form}>
      <FormFields fields={fields} entries={entries} path="" problems={problems} onChange={change} />
      <LeaveGuard isDirty={typed?.revision === revision && !isSent} />
    </div>
  );
  return { inputs, values: readForm(fields, entries, current).values, submit };
}

/** With each time as it was entered: by this browser's clock, and not in UTC as it is stored. */
function withLocalTimes(field: FormField | undefined, value: Json): Json {
  if (field?.type === 'moment' && typeof value === 'string' && !Number.isNaN(Date.parse(value)))
    return formatExact(value);
  if (field?.type === 'list' && Array.isArray(value))
    return value.map((item) => withLocalTimes(field.item, item));
  if (field?.type !== 'group' || !isJsonObject(value)) return value;
  const fieldOf = (key: string): FormField | undefined => field.fields.find(({ name }) => name === key);
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, withLocalTimes(fieldOf(key), child)]),
  );
}

function wordsOf(field: FormField | undefined, value: Json): string | undefined {
  if (field?.type === 'choice') return field.choices[choiceIndex(field.choices, value)]?.label;
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return isBranch(value) || value === null || value === '' ? undefined : String(value);
}

/** A form's values, to read. */
export function GivenValues({ approval: { form, formValues } }: { approval: Asking }): ReactNode {
  const fields = new Map(fieldsOf(objectOf(form)).map((field) => [field.name, field]));
  const values = objectOf(formValues);
  const names = [...new Set([...fields.keys(), ...Object.keys(values)])].filter((name) =>
    Object.hasOwn(values, name),
  );
  if (names.length === 0) return null;
  return (
    <Stack gap="xs" role="group" aria-label="Values given">
      {names.map((name) => {
        const field = fields.get(name);
        const value = withLocalTimes(field, values[name] ?? null);
        const words = wordsOf(field, value);
        return (
          <Labelled key={name} label={field?.label ?? name}>
            {words === undefined ? <Value value={value} /> : <LongText text={words} />}
          </Labelled>
        );
      })}
    </Stack>
  );
}
