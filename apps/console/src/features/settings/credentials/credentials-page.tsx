import { type CredentialDefinition, PRESETS } from '@forge/domain';
import { Button, Text } from '@mantine/core';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { Fingerprint, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { type Column, DataTable, RowLink } from '../../../ui/data-table';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState, Note } from '../../../ui/states';
import { useAdding } from '../adding';
import { CredentialDialog } from './credential-dialog';
import { GRANT_NAMES } from './credential-form';
import { type CredentialRowFragment, CredentialsDocument } from './credentials.generated';
import { StandingTag } from './standing';

const COLUMNS: Column<CredentialRowFragment>[] = [
  {
    title: 'Credential',
    cell({ name, document }) {
      const { preset, grant } = document as CredentialDefinition;
      return (
        <>
          <RowLink to="/settings/credentials/$name" params={{ name }}>
            {name}
          </RowLink>
          <Text size="xs" c="dimmed" truncate>
            {[preset && PRESETS[preset].title, GRANT_NAMES[grant]].filter(Boolean).join(' · ')}
          </Text>
        </>
      );
    },
  },
  { title: 'Hosts', optional: true, cell: ({ credential }) => credential?.hosts.join(', ') },
  {
    title: 'Status',
    width: 190,
    cell: ({ credential }) => credential && <StandingTag standing={credential} />,
  },
];

export function CredentialsPage(): ReactNode {
  const { after, signIn } = useSearch({ from: '/app/settings/credentials' });
  const query = useLoad(CredentialsDocument, { after }, { cache: false });
  const adding = useAdding();
  const navigate = useNavigate();
  const empty = (
    <EmptyState icon={Fingerprint} title="No credentials yet" manual="guides/oauth-webhook">
      Add one for a service that uses OAuth. Then choose it in an HTTP step, an API or an MCP server.
    </EmptyState>
  );
  return (
    <Page
      title="Credentials"
      description="Sign-ins to other services by OAuth. Forge keeps their tokens fresh, and shows them to nobody."
      actions={
        <Button leftSection={<Plus />} onClick={adding.open}>
          Add a credential
        </Button>
      }
    >
      {signIn && (
        <Note tone="bad" role="alert" title="That sign-in changed nothing">
          It was finished already, took too long, or was begun in another browser or at another address of
          Forge. If the credential is not connected, press Connect again.
        </Note>
      )}
      <PagedList query={query} select={(data) => data.definitions} empty={empty}>
        {(rows) => <DataTable label="Credentials" columns={COLUMNS} rows={rows} />}
      </PagedList>
      {adding.name !== undefined && (
        <CredentialDialog
          credential={{ kind: 'credential', name: adding.name, grant: 'authorizationCode', preset: 'google' }}
          onSaved={(name) =>
            void navigate({
              to: '/settings/credentials/$name',
              params: { name },
              replace: adding.name !== '',
            })
          }
          onClose={adding.close}
        />
      )}
    </Page>
  );
}
