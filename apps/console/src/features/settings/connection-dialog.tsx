import { TextInput } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { FormDialog } from '../../ui/form-dialog';

interface Props<Values> {
  /** Undefined for a new one. */
  savedAs: string | undefined;
  newTitle: string;
  /** Under the name of a new one. */
  nameHint: string;
  form: UseFormReturnType<Values>;
  onSubmit: (values: Values) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** The form of an MCP server, a runtime or a channel. Only a new one asks for a name, as others refer to it. */
export function ConnectionDialog<Values extends { name: string }>({
  savedAs,
  newTitle,
  nameHint,
  children,
  ...props
}: Props<Values>): ReactNode {
  return (
    <FormDialog title={savedAs ? `Edit ${savedAs}` : newTitle} submitLabel="Save" {...props}>
      {!savedAs && (
        <TextInput
          label="Name"
          description={nameHint}
          autoComplete="off"
          data-autofocus
          {...props.form.getInputProps('name')}
        />
      )}
      {children}
    </FormDialog>
  );
}
