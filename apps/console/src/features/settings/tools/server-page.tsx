import { useMutation, useQuery } from '@apollo/client/react';
import type { McpServerDefinition } from '@forge/domain';
import { Button, Group, Text } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { useLoad } from '../../../api/query';
import { useHasRole, useSession } from '../../../app/session';
import { TextLink } from '../../../ui/links';
import { Labelled, Page, Section } from '../../../ui/page';
import { ErrorNote, Loading, Note } from '../../../ui/states';
import { RelativeTime } from '../../../ui/time';
import { WhenLoaded } from '../../../ui/when-loaded';
import { UsedBy } from '../../definitions/used-by';
import type { BaseVersion } from '../../definitions/write';
import { ConnectionMenu } from '../connection-menu';
import { CredentialDocument } from '../credentials/credentials.generated';
import { ConnectNote, StandingTag } from '../credentials/standing';
import { ServerDialog } from './server-dialog';
import { SourceState } from './source';
import { ToolMarks } from './tool-marks';
import { DiscoverServerToolsDocument, McpServerDocument } from './tools.generated';

export function ServerPage(): ReactNode {
  const { name } = useParams({ from: '/app/settings/tools/$name' });
  const query = useLoad(McpServerDocument, { name }, { cache: false });
  const [discover, discovery] = useMutation(DiscoverServerToolsDocument, { variables: { name } });
  const [editing, setEditing] = useState<{ server: McpServerDefinition; base: BaseVersion }>();
  const [isAdmin, { isOperator }] = [useHasRole('admin'), useSession()];

  const source = query.data?.toolSources.find((each) => each.name === name);
  const server = query.data?.definition.document as McpServerDefinition | undefined;
  const base = query.data?.definition;
  const version = base?.version;
  const mayWrite = isAdmin && (isOperator || base?.operatorsAlone === false);
  const auth = (isAdmin && server?.auth) || '';
  const standing = useQuery(CredentialDocument, {
    variables: { name: auth },
    skip: !auth,
    fetchPolicy: 'no-cache',
  }).data?.definition.credential;
  const needsSignIn = standing?.status === 'lapsed' || standing?.status === 'notConnected';
  // A failure shows through `discovery.error`.
  const check = (): void => void discover().then(query.refresh, () => undefined);
  // A failure from before it was connected is no longer news.
  const isOutdated = Boolean(
    source?.error && source.checkedAt && standing?.connectedAt && source.checkedAt < standing.connectedAt,
  );
  const isUnchecked = source?.checkedAt === null || isOutdated;
  const checkNow = useEffectEvent(check);
  useEffect(() => {
    if (isUnchecked) checkNow();
  }, [isUnchecked, version]);

  // Each save is a new version with no tools yet, so the last list stands in while they are discovered again.
  const [tools, setTools] = useState(source?.tools);
  if (source && !isUnchecked && source.tools !== tools) setTools(source.tools);

  function closeEditor(): void {
    setEditing(undefined);
    query.refresh();
  }
  const actions = server && base && (
    <>
      <Button variant="default" leftSection={<RefreshCw />} loading={discovery.loading} onClick={check}>
        Discover tools
      </Button>
      {mayWrite && (
        <ConnectionMenu
          kind="mcpServer"
          name={name}
          list="/settings/tools"
          onEdit={() => setEditing({ server, base })}
        />
      )}
    </>
  );
  return (
    <Page
      title={name}
      parent={
        <TextLink to="/settings/tools" activeOptions={{ exact: true }}>
          MCP servers
        </TextLink>
      }
      badge={needsSignIn ? <StandingTag standing={standing} /> : source && <SourceState source={source} />}
      description={server?.description}
      width="narrow"
      actions={actions}
    >
      <WhenLoaded query={query}>
        {({ definition }) =>
          server && (
            <>
              <Facts server={server} checkedAt={source?.checkedAt} />
              <ErrorNote error={discovery.error} />
              {standing && <ConnectNote name={auth} standing={standing} from={server} />}
              {source?.error && !needsSignIn && !isOutdated && (
                <Note tone="bad" role="alert" title="Its tools could not be listed">
                  {source.error}
                </Note>
              )}
              <Section
                title="Tools"
                description="A tool that asks first waits for a person on every call. A repeatable one is called again, without asking, when a crash leaves its outcome unknown."
              >
                {!tools && !discovery.error ? (
                  <Loading rows={3} />
                ) : (
                  <ToolMarks
                    locked={!mayWrite}
                    server={server}
                    base={definition}
                    tools={tools ?? []}
                    onSaved={query.refresh}
                  />
                )}
                {source?.discovered && source.tools.length === 0 && (
                  <Text size="sm">The server offers no tools.</Text>
                )}
              </Section>
              <UsedBy kind="mcpServer" name={name} />
            </>
          )
        }
      </WhenLoaded>
      {editing && <ServerDialog {...editing} onSaved={closeEditor} onClose={closeEditor} />}
    </Page>
  );
}

function Facts({ server, checkedAt }: { server: McpServerDefinition; checkedAt?: string | null }): ReactNode {
  const { url, auth, command, args = [], allowUntrusted } = server;
  return (
    <Group gap="xl" align="start" style={{ rowGap: 'var(--mantine-spacing-xs)', overflowWrap: 'anywhere' }}>
      {url && <Labelled label="Address">{url}</Labelled>}
      {auth && (
        <Labelled label="Credential">
          <TextLink to="/settings/credentials/$name" params={{ name: auth }}>
            {auth}
          </TextLink>
        </Labelled>
      )}
      {command && <Labelled label="Command">{[command, ...args].join(' ')}</Labelled>}
      <Labelled label="Open to">
        {allowUntrusted ? 'Untrusted definitions too' : 'Trusted definitions only'}
      </Labelled>
      {checkedAt && (
        <Labelled label="Checked">
          <RelativeTime at={checkedAt} />
        </Labelled>
      )}
    </Group>
  );
}
