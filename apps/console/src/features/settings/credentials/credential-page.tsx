import { useMutation } from '@apollo/client/react';
import { type CredentialDefinition, settingsOfCredential } from '@forge/domain';
import { Button, Group, Menu, Text } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import { CircleCheck, PlugZap, Unplug } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { TextLink } from '../../../ui/links';
import { Labelled, Page } from '../../../ui/page';
import { ErrorNote, Note } from '../../../ui/states';
import { RelativeTime } from '../../../ui/time';
import { WhenLoaded } from '../../../ui/when-loaded';
import { UsedBy } from '../../definitions/used-by';
import { ConnectionMenu } from '../connection-menu';
import { CredentialDialog } from './credential-dialog';
import { GRANT_NAMES } from './credential-form';
import {
  CredentialDocument,
  type CredentialRowFragment,
  DisconnectCredentialDocument,
  TestCredentialDocument,
} from './credentials.generated';
import { ConnectButton, ConnectNote, type Standing, StandingTag } from './standing';

/** Another admin may connect it, or a run find that it has lapsed. */
const LOOK_MS = 10_000;

export function CredentialPage(): ReactNode {
  const { name } = useParams({ from: '/app/settings/credentials/$name' });
  const query = useLoad(CredentialDocument, { name }, { cache: false });
  useRefreshEvery(LOOK_MS, query.refresh);
  const [test, tested] = useMutation(TestCredentialDocument, { variables: { name } });
  const [editing, setEditing] = useState<CredentialRowFragment>();
  const [disconnecting, setDisconnecting] = useState(false);

  const row = query.data?.definition;
  const standing = row?.credential;
  const credential = row?.document as CredentialDefinition | undefined;
  const needsSignIn = standing?.status === 'lapsed' || standing?.status === 'notConnected';
  // A test says nothing of a later version, or of a credential that has lapsed since.
  const { reset } = tested;
  useEffect(() => reset, [reset, row?.version, needsSignIn]);
  const found = tested.data?.testCredential.found;

  function close(): void {
    setEditing(undefined);
    setDisconnecting(false);
    query.refresh();
  }
  const actions = standing && (
    <>
      {!needsSignIn && (
        // A failure shows through `tested.error`.
        <Button
          variant="default"
          leftSection={<PlugZap />}
          loading={tested.loading}
          onClick={() => void test().then(query.refresh, () => undefined)}
        >
          Test
        </Button>
      )}
      {standing.status === 'connected' && <ConnectButton name={name} standing={standing} />}
      <ConnectionMenu
        kind="credential"
        name={name}
        list="/settings/credentials"
        onEdit={() => setEditing(row)}
      >
        {standing.connectedAt && (
          <Menu.Item leftSection={<Unplug />} onClick={() => setDisconnecting(true)}>
            Disconnect
          </Menu.Item>
        )}
      </ConnectionMenu>
    </>
  );
  return (
    <Page
      title={name}
      parent={
        <TextLink to="/settings/credentials" activeOptions={{ exact: true }}>
          Credentials
        </TextLink>
      }
      badge={standing && <StandingTag standing={standing} />}
      description={credential?.description}
      width="narrow"
      actions={actions}
    >
      <WhenLoaded query={query}>
        {() =>
          credential &&
          standing && (
            <>
              <ErrorNote error={tested.error} />
              {found && (
                <Note tone="good" role="status" icon={CircleCheck}>
                  {found}
                </Note>
              )}
              {standing.error && !found && (
                <Note tone="bad" role="alert">
                  {standing.error}
                </Note>
              )}
              <ConnectNote name={name} standing={standing} />
              <Facts credential={credential} standing={standing} />
              <UsedBy kind="credential" name={name} />
            </>
          )
        }
      </WhenLoaded>
      {editing && (
        <CredentialDialog
          credential={editing.document as CredentialDefinition}
          base={editing}
          onSaved={close}
          onClose={close}
        />
      )}
      {disconnecting && (
        <ConfirmDialog
          title={`Disconnect ${name}?`}
          confirmLabel="Disconnect"
          danger
          onConfirm={() => client.mutate({ mutation: DisconnectCredentialDocument, variables: { name } })}
          onClose={close}
        >
          <Text size="sm">
            Forge forgets its tokens, and runs that use it wait until it is connected again. To end the grant
            itself, revoke it at the service too.
          </Text>
        </ConfirmDialog>
      )}
    </Page>
  );
}

function Facts({
  credential,
  standing,
}: {
  credential: CredentialDefinition;
  standing: Standing;
}): ReactNode {
  const { grant, tokenUrl, resource, clientId, scopes, hosts, allowUntrusted } =
    settingsOfCredential(credential);
  const { scope, connectedAt, connectedBy } = standing;
  return (
    <Group gap="xl" align="start" style={{ rowGap: 'var(--mantine-spacing-sm)', overflowWrap: 'anywhere' }}>
      <Labelled label="How it gets tokens">{GRANT_NAMES[grant]}</Labelled>
      {tokenUrl && <Labelled label="Token address">{tokenUrl}</Labelled>}
      {resource && <Labelled label="Resource">{resource}</Labelled>}
      <Labelled label="Client id">{clientId ?? 'Forge registers itself'}</Labelled>
      <Labelled label="Hosts">{hosts.join(', ')}</Labelled>
      {(scope ?? scopes.length > 0) && (
        <Labelled label={scope ? 'Granted scopes' : 'Scopes'}>{scope ?? scopes.join(' ')}</Labelled>
      )}
      <Labelled label="Open to">
        {allowUntrusted ? 'Untrusted definitions too' : 'Trusted definitions only'}
      </Labelled>
      {connectedAt && (
        <Labelled label="Last connected">
          <RelativeTime at={connectedAt} />
          {connectedBy && `, by ${connectedBy.name}`}
        </Labelled>
      )}
    </Group>
  );
}
