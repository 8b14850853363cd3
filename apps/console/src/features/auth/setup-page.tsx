import { Button, Stack, TextInput } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import { useLocation } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client, SIGNING_IN } from '../../api/client';
import { useLoad } from '../../api/query';
import { SessionDocument } from '../../app/session.generated';
import { Doorway } from '../../ui/doorway';
import { useSubmit } from '../../ui/form';
import { ButtonLink } from '../../ui/links';
import { ErrorNote } from '../../ui/states';
import { CompleteSetupDocument } from './auth.generated';
import { checkNewPassword, PasswordField } from './fields';

export function SetupPage(): ReactNode {
  const token = useLocation({ select: ({ hash }) => hash });
  const { data } = useLoad(SessionDocument, {});
  const form = useForm({
    initialValues: { name: '', email: '', password: '' },
    validate: {
      name: isNotEmpty('Enter your name.'),
      email: isNotEmpty('Enter your email.'),
      password: checkNewPassword,
    },
  });
  const { onSubmit, busy, error } = useSubmit(form, async (values) => {
    const input = { ...values, token };
    await client.mutate({ mutation: CompleteSetupDocument, variables: { input }, context: SIGNING_IN });
    location.replace('/');
  });

  if (data && !data.setupRequired) {
    return (
      <Doorway title="Forge is already set up" lead="The set-up link works only once.">
        <ButtonLink to="/" fullWidth>
          {data.viewer ? 'Open Forge' : 'Sign in'}
        </ButtonLink>
      </Doorway>
    );
  }
  if (!token) {
    return (
      <Doorway
        title="This link is incomplete"
        lead="Copy the whole set-up link, with the part after #, from where Forge printed it."
      />
    );
  }
  return (
    <Doorway
      title="Welcome to Forge"
      lead="Make the first account. It runs this installation and owns its first workspace."
    >
      <form onSubmit={onSubmit} noValidate>
        <Stack>
          <TextInput label="Name" autoComplete="name" autoFocus {...form.getInputProps('name')} />
          <TextInput label="Email" type="email" autoComplete="username" {...form.getInputProps('email')} />
          <PasswordField isNew {...form.getInputProps('password')} />
          <ErrorNote error={error} />
          <Button type="submit" loading={busy}>
            Create account
          </Button>
        </Stack>
      </form>
    </Doorway>
  );
}
