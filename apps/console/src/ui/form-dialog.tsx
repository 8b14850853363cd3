import { Button, Fieldset, Group, Stack } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { Dialog } from './dialog';
import { Overtaken, useSubmit } from './form';
import { LeaveGuard } from './leave-guard';
import { ErrorNote } from './states';

interface Props<Values> {
  title: string;
  /** A verb that says what will happen. */
  submitLabel: string;
  danger?: boolean;
  form: UseFormReturnType<Values>;
  /** Its failure shows beside the field that it names, else under the form. It closes the dialog itself. */
  onSubmit: (values: Values) => Promise<unknown>;
  onClose: () => void;
  /** Give the first input `data-autofocus`. */
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function FormDialog<Values extends object>(props: Props<Values>): ReactNode {
  const { title, submitLabel, danger, form, onClose, children } = props;
  const { onSubmit, busy, error } = useSubmit(form, props.onSubmit);
  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={onSubmit} noValidate>
        <Stack gap="sm">
          {/* It closes once it is saved, so it must not take text that would not be. */}
          <Fieldset variant="unstyled" role="none" m={0} disabled={busy}>
            <Stack gap="sm">{children}</Stack>
          </Fieldset>
          <ErrorNote error={error} />
          <Group justify="end" gap="xs" mt="xs">
            <Button variant="default" disabled={busy} onClick={onClose}>
              Cancel
            </Button>
            {error instanceof Overtaken && (
              <Button
                variant="default"
                onClick={({ currentTarget }) => {
                  error.override();
                  currentTarget.form?.requestSubmit();
                }}
              >
                Save mine over it
              </Button>
            )}
            <Button type="submit" color={danger ? 'red' : undefined} loading={busy}>
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
      <LeaveGuard isDirty={form.isDirty()} isBusy={busy} />
    </Dialog>
  );
}
