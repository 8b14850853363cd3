import {
  formatPath,
  isJsonObject,
  type Json,
  parseJsonText,
  type Path,
  placeOfField,
  placeSteps,
} from '@forge/domain';
import {
  Autocomplete,
  Checkbox,
  NativeSelect,
  Textarea,
  type TextareaProps,
  TextInput,
  type TextInputProps,
} from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { NumberInput, type NumberInputProps } from '../../../ui/number-input';
import { Note } from '../../../ui/states';
import { useEditing, useProblems } from '../context';
import { isWithin, sentenceOf } from '../problems';
import type { Slot } from '../slot';
import { isAt } from '../unfinished';
import { stepLabel } from '../words';
import classes from './fields.module.css';

export interface FieldProps<T> {
  slot: Slot<T | undefined>;
  label?: string;
  description?: ReactNode;
  placeholder?: string;
  /** Left empty, a required field stays in the edit, and any other is removed. */
  required?: boolean;
}

/** What is wrong with a field or anything in it, for an input's `error`. */
export function useProblem(path: Path): string | undefined {
  const found = useProblems().filter(({ field }) => isWithin(field, path));
  return [...new Set(found.map(sentenceOf))].join('. ') || undefined;
}

/** What is wrong with a list or a mapping itself. */
export function OwnProblems({ path }: { path: Path }): ReactNode {
  return useProblems()
    .filter(({ field }) => field === formatPath(path))
    .map((problem, index) => (
      <Note key={index} tone={problem.severity === 'error' ? 'bad' : 'attention'}>
        {sentenceOf(problem)}
      </Note>
    ));
}

export function setText(slot: Slot<string | undefined>, text: string, keepEmpty?: boolean): void {
  slot.set(text || (keepEmpty ? '' : undefined));
}

export function TextField({ slot, ...props }: FieldProps<string> & Omit<TextInputProps, 'slot'>): ReactNode {
  return (
    <TextInput
      autoComplete="off"
      value={slot.value ?? ''}
      onChange={({ target }) => setText(slot, target.value, props.required)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}

export function ProseField({ slot, ...props }: FieldProps<string> & Omit<TextareaProps, 'slot'>): ReactNode {
  return (
    <Textarea
      autosize
      maxRows={24}
      value={slot.value ?? ''}
      onChange={({ target }) => setText(slot, target.value, props.required)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}

/** Text that is no number goes into the edit too, where the check refuses it. */
export function NumberField({
  slot,
  ...props
}: FieldProps<number> & Omit<NumberInputProps, 'slot' | 'onChange'>): ReactNode {
  return (
    <NumberInput
      value={slot.value}
      whenEmpty={props.required ? 0 : ''}
      onChange={(entry) => slot.set(entry === '' ? undefined : (entry as number))}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}

const UNITS = ['s', 'm', 'h', 'd'];

export function DurationField({ slot, ...props }: FieldProps<string>): ReactNode {
  const text = slot.value ?? '';
  return (
    <Autocomplete
      placeholder="30s, 5m, 2h, 3d"
      value={text}
      data={/^\d+$/.test(text) ? UNITS.map((unit) => text + unit) : []}
      onChange={(typed) => setText(slot, typed.replaceAll(' ', ''), props.required)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}

interface ChoiceProps<T extends string> extends FieldProps<T> {
  choices: [value: T, label: string][];
  /** What it means when the field is absent. Choosing that removes the field. */
  usual?: T;
  /** The label of a first choice that removes the field. */
  none?: string;
  /** In place of setting the field. */
  onChoose?: (value: string) => void;
}

export function ChoiceField<T extends string>({
  slot,
  choices,
  usual,
  none,
  onChoose,
  ...props
}: ChoiceProps<T>): ReactNode {
  const choose = onChoose ?? ((value) => slot.set(value === (usual ?? '') ? undefined : (value as T)));
  const data = choices.map(([value, label]) => ({ value, label }));
  return (
    <NativeSelect
      data={none ? [{ value: '', label: none }, ...data] : data}
      value={slot.value ?? usual ?? ''}
      onChange={({ target }) => choose(target.value)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}

/** Picks a step by its number, or one of `choices`. */
export function StepField({
  choices = [],
  ...props
}: Partial<ChoiceProps<string>> & FieldProps<string>): ReactNode {
  const places = placeSteps(useEditing().edited);
  const all = places.map(({ step }) => step);
  // A jump stays within its own list of steps.
  const steps = placeOfField(places, props.slot.path)?.list.steps ?? [];
  const words = choices.map(([value]) => value);
  const ids = new Set([...steps.map(({ id }) => id), ...(props.slot.value ? [props.slot.value] : [])]);
  const unchosen: [string, string][] = props.slot.value === '' ? [['', 'Choose a step']] : [];
  const targets = [...ids].filter((id) => !words.includes(id));
  return (
    <ChoiceField
      {...props}
      choices={[...unchosen, ...choices, ...targets.map((id): [string, string] => [id, stepLabel(all, id)])]}
    />
  );
}

export function CheckField({ slot, usual, ...props }: FieldProps<boolean> & { usual: boolean }): ReactNode {
  return (
    <Checkbox
      checked={slot.value ?? usual}
      onChange={({ target }) => slot.set(target.checked === usual ? undefined : target.checked)}
      {...props}
    />
  );
}

export function useUnfinishedText(path: Path): string | undefined {
  return useEditing().unfinished.find((entry) => isAt(entry, path))?.text;
}

/** Text that is not JSON stays out of the edit, and is a problem that blocks Save. */
export function JsonField({
  slot,
  objectOnly,
  ...props
}: FieldProps<Json> & { objectOnly?: boolean }): ReactNode {
  const [typed, setTyped] = useState<string>();
  const { setUnfinished } = useEditing();
  function change(text: string): void {
    const value = parseJsonText(text);
    setTyped(text);
    if (value === undefined || (objectOnly && !isJsonObject(value))) {
      const message = value === undefined ? 'this is not valid JSON' : 'this must be a JSON object';
      return setUnfinished(slot.path, { value: slot.value, text, message });
    }
    setUnfinished(slot.path);
    slot.set(value);
  }
  return (
    <Textarea
      autosize
      maxRows={20}
      spellCheck={false}
      classNames={{ input: classes.code }}
      value={useUnfinishedText(slot.path) ?? typed ?? JSON.stringify(slot.value, null, 2)}
      onChange={({ target }) => change(target.value)}
      onBlur={() => setTyped(undefined)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}
