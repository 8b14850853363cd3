import { type Variable, variableNameFault } from '@forge/domain';
import { TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { useEditing } from '../context';

interface DialogProps {
  /** Runs first, as a slot writes the edit that it was rendered with. */
  onBeforeAdding?: (name: string) => void;
  onClose: () => void;
}

export function NewVariableDialog({ onBeforeAdding, onClose }: DialogProps): ReactNode {
  const { edited, update } = useEditing();
  const [taken] = useState(Object.keys(edited.variables ?? {}));
  const [texts, setTexts] = useState({ name: '', description: '', default: '' });
  const name = texts.name.trim().replace(/[\s-]+/g, '_');
  const fault = variableNameFault(name, taken);
  const bind = (key: keyof typeof texts): object => ({
    value: texts[key],
    autoComplete: 'off',
    onChange: ({ target }: { target: HTMLInputElement }) => setTexts({ ...texts, [key]: target.value }),
  });
  function add(): Promise<void> {
    const variable: Variable = {
      ...(texts.description && { description: texts.description }),
      ...(texts.default && { default: texts.default }),
    };
    onBeforeAdding?.(name);
    update((each) => ({ ...each, variables: { ...each.variables, [name]: variable } }));
    return Promise.resolve();
  }
  return (
    <ConfirmDialog
      title="New variable"
      confirmLabel="Add"
      disabled={Boolean(fault)}
      isDirty={Object.values(texts).some(Boolean)}
      onConfirm={add}
      onClose={onClose}
    >
      <TextInput
        label="Name"
        placeholder="order_number"
        data-autofocus
        error={name && fault}
        {...bind('name')}
      />
      <TextInput label="Description" description="Shown to whoever starts a run." {...bind('description')} />
      <TextInput label="Default" description="With none, every run must give a value." {...bind('default')} />
    </ConfirmDialog>
  );
}
