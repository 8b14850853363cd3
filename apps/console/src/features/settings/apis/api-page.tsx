import { type ApiDefinition, sourceOfSpec } from '@forge/domain';
import { Button, Group, List, Menu, ScrollArea } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import { Download, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { download } from '../../../ui/download';
import { formatCount } from '../../../ui/format';
import { TextLink } from '../../../ui/links';
import { notifyDone, notifyError } from '../../../ui/notify';
import { Labelled, Page } from '../../../ui/page';
import { Note } from '../../../ui/states';
import { useTest } from '../../../ui/use-test';
import { WhenLoaded } from '../../../ui/when-loaded';
import { UsedBy } from '../../definitions/used-by';
import { type BaseVersion, writeDefinition } from '../../definitions/write';
import { ConnectionMenu } from '../connection-menu';
import { ApiDialog } from './api-dialog';
import { keptFileOf, titleOf } from './api-form';
import {
  ApiDescriptionDocument,
  ApiDocument,
  type ApiFactsFragment,
  TestApiDocument,
} from './apis.generated';
import { Operations } from './operations';

async function downloadDescription(name: string): Promise<void> {
  const { data } = await client.query({
    query: ApiDescriptionDocument,
    variables: { name },
    fetchPolicy: 'no-cache',
  });
  const text = data?.apiDescription ?? '';
  download(`${name}.${/^\s*\{/.test(text) ? 'json' : 'yaml'}`, text);
}

/** Without its digest, a definition has its description fetched. */
async function readAgain(api: ApiDefinition, base: BaseVersion): Promise<void> {
  const { changed, warned } = await writeDefinition({ ...api, digest: undefined }, { base });
  if (changed) notifyDone('The description has changed. It applies to runs that start from now.');
  else if (!warned) notifyDone('The description is the same as before.');
}

export function ApiPage(): ReactNode {
  const { name } = useParams({ from: '/app/settings/apis/$name' });
  const query = useLoad(ApiDocument, { name }, { cache: false });
  const [editing, setEditing] = useState<{ api: ApiDefinition; base: BaseVersion }>();
  const [reading, setReading] = useState(false);
  const mayWrite = useMayWrite('api');
  const base = query.data?.definition;
  const api = base?.document as ApiDefinition | undefined;
  const facts = query.data?.apis.find((each) => each.name === name);
  const test = useTest(
    () => client.mutate({ mutation: TestApiDocument, variables: { name } }),
    base?.version,
  );

  function closeEditor(): void {
    setEditing(undefined);
    query.refresh();
  }
  const actions = mayWrite && api && base && (
    <>
      {sourceOfSpec(api.spec).from === 'address' && (
        <Button
          variant="default"
          leftSection={<RefreshCw />}
          loading={reading}
          onClick={() => {
            setReading(true);
            void readAgain(api, base)
              .catch(notifyError)
              .finally(() => {
                setReading(false);
                query.refresh();
              });
          }}
        >
          Read again
        </Button>
      )}
      {test.button}
      <ConnectionMenu kind="api" name={name} list="/settings/apis" onEdit={() => setEditing({ api, base })}>
        <Menu.Item
          leftSection={<Download />}
          onClick={() => void downloadDescription(name).catch(notifyError)}
        >
          Download its description
        </Menu.Item>
      </ConnectionMenu>
    </>
  );
  return (
    <Page
      title={name}
      parent={
        <TextLink to="/settings/apis" activeOptions={{ exact: true }}>
          APIs
        </TextLink>
      }
      description={api?.description}
      width="narrow"
      actions={actions}
    >
      <WhenLoaded query={query}>
        {({ definition }) =>
          api &&
          facts && (
            <>
              <Facts api={api} facts={facts} isWhole={mayWrite} />
              {test.result}
              <Problems problems={facts.problems} />
              <UsedBy kind="api" name={name} />
              <Operations key={api.digest} api={api} base={definition} onSaved={query.refresh} />
            </>
          )
        }
      </WhenLoaded>
      {editing && <ApiDialog {...editing} onSaved={closeEditor} onClose={closeEditor} />}
    </Page>
  );
}

/** Below admin, a definition comes without where it leads and what it sends. */
function Facts({
  api,
  facts,
  isWhole,
}: {
  api: ApiDefinition;
  facts: ApiFactsFragment;
  isWhole: boolean;
}): ReactNode {
  const { title, server, signIn, operationCount } = facts;
  const sent = [
    ...(api.auth ? [`The credential ${api.auth}`] : []),
    ...Object.keys({ ...api.headers, ...api.query }),
  ];
  return (
    <Group gap="xl" align="start" style={{ rowGap: 'var(--mantine-spacing-xs)', overflowWrap: 'anywhere' }}>
      {title && <Labelled label="Title">{titleOf(facts)}</Labelled>}
      <Labelled label="Tools">{formatCount(operationCount, 'operation')}</Labelled>
      <Labelled label="Open to">{api.allowUntrusted ? 'Any run' : 'Trusted runs'}</Labelled>
      {isWhole && (
        <>
          <Labelled label="Address">{server}</Labelled>
          <Labelled label="Description">{keptFileOf(api) ?? (api.spec as string)}</Labelled>
          {signIn.length > 0 && <Labelled label="It asks for">{signIn.join(', or ')}</Labelled>}
          <Labelled label="Forge sends">{sent.join(', ') || 'No key'}</Labelled>
        </>
      )}
    </Group>
  );
}

function Problems({ problems }: { problems: string[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Note tone="attention" title={`Its description has ${formatCount(problems.length, 'problem')}`}>
      <ScrollArea.Autosize
        mah={180}
        type="auto"
        viewportProps={{ tabIndex: 0, role: 'group', 'aria-label': 'Problems' }}
      >
        <List size="sm" listStyleType="none" spacing={4} p={0} style={{ overflowWrap: 'anywhere' }}>
          {problems.map((problem, index) => (
            <List.Item key={index}>{problem}</List.Item>
          ))}
        </List>
      </ScrollArea.Autosize>
    </Note>
  );
}
