import { Button, Code, Stack, TextInput } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import { useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client, SIGNING_IN } from '../../api/client';
import { useLoad } from '../../api/query';
import { SessionDocument } from '../../app/session.generated';
import { Doorway } from '../../ui/doorway';
import { useSubmit } from '../../ui/form';
import { ErrorNote } from '../../ui/states';
import { SignInDocument } from './auth.generated';
import { PasswordField } from './fields';

/** Anyone can write a sign-in link, so it may lead only to this site. */
function destination(next: string = '/'): string {
  const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : undefined;
  return url?.origin === location.origin ? url.href : '/';
}

export function SignInPage(): ReactNode {
  const { next } = useSearch({ from: '/sign-in' });
  const { data } = useLoad(SessionDocument, {});
  const form = useForm({
    initialValues: { email: '', password: '' },
    validate: { email: isNotEmpty('Enter your email.'), password: isNotEmpty('Enter your password.') },
  });
  const { onSubmit, busy, error } = useSubmit(form, async (input) => {
    await client.mutate({ mutation: SignInDocument, variables: { input }, context: SIGNING_IN });
    location.replace(destination(next));
  });

  return (
    <Doorway title="Sign in to Forge" lead={data?.setupRequired && <SetupHint />}>
      <form onSubmit={onSubmit} noValidate>
        <Stack>
          <TextInput
            label="Email"
            type="email"
            autoComplete="username"
            autoFocus
            {...form.getInputProps('email')}
          />
          <PasswordField {...form.getInputProps('password')} />
          <ErrorNote error={error} />
          <Button type="submit" loading={busy}>
            Sign in
          </Button>
        </Stack>
      </form>
    </Doorway>
  );
}

function SetupHint(): ReactNode {
  return (
    <>
      New installation? Open the set-up link that <Code>forge start</Code> printed to make the first account.
    </>
  );
}
