import { Button, type ButtonProps, TextInput } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import { useDisclosure } from '@mantine/hooks';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../../api/client';
import { enterWorkspace } from '../../../api/workspace';
import { FormDialog } from '../../../ui/form-dialog';
import { CreateWorkspaceDocument } from './people.generated';

/** For the operator. */
export function NewWorkspaceButton(props: ButtonProps): ReactNode {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button leftSection={<Plus />} onClick={open} {...props}>
        New workspace
      </Button>
      {opened && <NewWorkspaceDialog onClose={close} />}
    </>
  );
}

function NewWorkspaceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const form = useForm({ initialValues: { name: '' }, validate: { name: isNotEmpty('Enter a name.') } });
  async function create(variables: { name: string }): Promise<void> {
    const { data } = await client.mutate({ mutation: CreateWorkspaceDocument, variables });
    enterWorkspace(data?.createWorkspace.id);
  }
  return (
    <FormDialog title="New workspace" submitLabel="Create" form={form} onSubmit={create} onClose={onClose}>
      <TextInput
        label="Name"
        description="It starts empty, with you as its owner."
        data-autofocus
        {...form.getInputProps('name')}
      />
    </FormDialog>
  );
}
