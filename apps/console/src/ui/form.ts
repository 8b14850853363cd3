import type { UseFormReturnType } from '@mantine/form';
import { type FormEventHandler, useState } from 'react';
import { readError } from '../api/errors';

export interface Submission {
  onSubmit: FormEventHandler<HTMLFormElement>;
  busy: boolean;
  /** A failure that belongs to no field, for an `ErrorNote`. */
  error: unknown;
}

/** Submits a form. When the server's error names one of its fields, the message shows beside that field. */
export function useSubmit<Values extends object>(
  form: UseFormReturnType<Values>,
  submit: (values: Values) => Promise<unknown>,
): Submission {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const focus = (field: string | undefined): void => form.getInputNode(field ?? '')?.focus();

  async function send(values: Values): Promise<void> {
    setBusy(true);
    setError(undefined);
    try {
      await submit(values);
    } catch (failure) {
      const { message, details } = readError(failure);
      if (typeof details.field !== 'string' || !form.getInputNode(details.field)) return setError(failure);
      form.setFieldError(details.field, message);
      focus(details.field);
    } finally {
      setBusy(false);
    }
  }

  const onSubmit = form.onSubmit(
    (values) => void (busy || send(values)),
    (errors) => focus(Object.keys(errors)[0]),
  );
  return { onSubmit, busy, error };
}

/** The `ref` of a form that appears on a click. */
export function focusFirstInput(form: HTMLFormElement | null): void {
  form?.querySelector<HTMLElement>('input, textarea, select')?.focus();
}
