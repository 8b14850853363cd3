import type { Role } from '@forge/domain';
import { Container } from '@mantine/core';
import { Compass, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '../ui/links';
import { Page } from '../ui/page';
import { EmptyState, ErrorState, Loading } from '../ui/states';

export function PendingPage(): ReactNode {
  return (
    <Container size="lg" p="xl">
      <Loading />
    </Container>
  );
}

export function NotFoundPage(): ReactNode {
  return (
    <Page title="Page not found">
      <EmptyState
        icon={Compass}
        title="There is nothing at this address"
        action={<ButtonLink to="/">Go to the start</ButtonLink>}
      >
        Check the link, or pick a page from the menu.
      </EmptyState>
    </Page>
  );
}

export function NoAccessPage({ needs }: { needs: Role }): ReactNode {
  return (
    <Page title="No access">
      <EmptyState
        icon={Lock}
        title={`This page needs the ${needs} role`}
        action={<ButtonLink to="/">Go to the start</ButtonLink>}
      >
        An admin or an owner of this workspace can change your role.
      </EmptyState>
    </Page>
  );
}

/** It reloads, because after an upgrade the scripts that this tab knows of are gone. */
export function CrashPage({ error }: { error: unknown }): ReactNode {
  return (
    <Page title="This page could not be shown">
      <ErrorState error={error} onRetry={() => location.reload()} />
    </Page>
  );
}
