import { ForgeError } from '@forge/domain';
import type { UseFormReturnType } from '@mantine/form';
import { type FormEventHandler, useState } from 'react';
import { flushSync } from 'react-dom';
import { readError } from '../api/errors';

/** Someone else saved first. After `override`, submitting again replaces what they saved. */
export class Overtaken extends ForgeError {
  constructor(
    message: string,
    readonly override: () => void,
  ) {
    super('CONFLICT', message);
  }
}

interface Submission {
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
    const focused = document.activeElement;
    let faulty: string | undefined;
    setBusy(true);
    setError(undefined);
    try {
      await submit(values);
    } catch (failure) {
      const { message, details } = readError(failure);
      if (typeof details.field === 'string' && form.getInputNode(details.field)) faulty = details.field;
      if (faulty) form.setFieldError(faulty, message);
      else setError(failure);
    }
    // What was disabled meanwhile has lost the focus, and can take it only once it is enabled.
    flushSync(() => setBusy(false));
    if (faulty) focus(faulty);
    else if (document.activeElement === document.body && focused instanceof HTMLElement) focused.focus();
  }

  const onSubmit = form.onSubmit(
    (values) => void (busy || send(values)),
    (errors) => focus(Object.keys(errors)[0]),
  );
  return { onSubmit, busy, error };
}

/** The `ref` of a form that appears on a click. */
export function focusFirstInput(form: HTMLFormElement | null): void {
  form?.querySelector<HTMLElement>('input:not([hidden]), textarea, select')?.focus();
}
