import { Button, Group, Paper, Stack, TextInput } from '@mantine/core';
import { isNotEmpty, matchesField, useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { client } from '../../../api/client';
import { useSession } from '../../../app/session';
import { useSubmit } from '../../../ui/form';
import { LeaveGuard } from '../../../ui/leave-guard';
import { notifyDone } from '../../../ui/notify';
import { Page, Section } from '../../../ui/page';
import { ErrorNote } from '../../../ui/states';
import { checkNewPassword, PasswordField } from '../../auth/fields';
import { ChangePasswordDocument, UpdateProfileDocument } from './people.generated';

export function ProfilePage(): ReactNode {
  return (
    <Page title="Profile" description="Your account, which is the same in every workspace." width="narrow">
      <NameForm />
      <Section title="Password" description="Changing it signs you out everywhere else.">
        <PasswordForm />
      </Section>
    </Page>
  );
}

function NameForm(): ReactNode {
  const { user } = useSession();
  const form = useForm({
    initialValues: { name: user.name },
    validate: { name: isNotEmpty('Enter a name.') },
  });
  const { onSubmit, busy, error } = useSubmit(form, async (variables) => {
    await client.mutate({ mutation: UpdateProfileDocument, variables });
    form.resetDirty();
    notifyDone('Your name is saved.');
  });
  return (
    <Paper component="form" onSubmit={onSubmit} withBorder p="md">
      <Stack gap="sm" maw={420}>
        <TextInput label="Name" autoComplete="name" readOnly={busy} {...form.getInputProps('name')} />
        <TextInput
          label="Email"
          description="It cannot be changed, because workflows name their approvers by it."
          value={user.email ?? ''}
          variant="filled"
          readOnly
        />
        <ErrorNote error={error} />
        <Group>
          <Button type="submit" loading={busy}>
            Save name
          </Button>
        </Group>
      </Stack>
      <LeaveGuard isDirty={form.isDirty()} isBusy={busy} />
    </Paper>
  );
}

function PasswordForm(): ReactNode {
  const form = useForm({
    initialValues: { currentPassword: '', newPassword: '', again: '' },
    validate: {
      currentPassword: isNotEmpty('Enter your current password.'),
      newPassword: checkNewPassword,
      again: matchesField('newPassword', 'The two do not match.'),
    },
  });
  const { onSubmit, busy, error } = useSubmit(form, async ({ currentPassword, newPassword }) => {
    const input = { currentPassword, newPassword };
    await client.mutate({ mutation: ChangePasswordDocument, variables: { input } });
    form.reset();
    notifyDone('Your password is changed.');
  });
  return (
    <Paper component="form" onSubmit={onSubmit} withBorder p="md">
      <Stack gap="sm" maw={420}>
        <PasswordField label="Current password" {...form.getInputProps('currentPassword')} />
        <PasswordField label="New password" isNew {...form.getInputProps('newPassword')} />
        <PasswordField label="Type it again" autoComplete="new-password" {...form.getInputProps('again')} />
        <ErrorNote error={error} />
        <Group>
          <Button type="submit" loading={busy}>
            Change password
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}
