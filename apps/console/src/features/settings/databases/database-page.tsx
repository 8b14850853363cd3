import type { DatabaseDefinition } from '@forge/domain';
import { Code, Stack, Text } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { TextLink } from '../../../ui/links';
import { Page, Section } from '../../../ui/page';
import { Tag } from '../../../ui/status';
import { useTest } from '../../../ui/use-test';
import { WhenLoaded } from '../../../ui/when-loaded';
import { UsedBy } from '../../definitions/used-by';
import type { BaseVersion } from '../../definitions/write';
import { ConnectionMenu } from '../connection-menu';
import { DatabaseDialog } from './database-dialog';
import { DatabaseDocument, TestDatabaseDocument } from './databases.generated';
import { Access, Facts } from './facts';

function Tools({ database: { name, readOnly = true, tools } }: { database: DatabaseDefinition }): ReactNode {
  const line = (tool: string, does: string, asks: boolean | undefined): ReactNode => (
    <Text component="div" size="sm">
      <Code>{`${name}/${tool}`}</Code> {does} {asks && <Tag tone="attention">Asks first</Tag>}
    </Text>
  );
  return (
    <Section title="Tools for agents">
      <Stack gap={6}>
        {line('tables', 'lists the tables and their columns.', false)}
        {line('query', 'runs a statement that only reads.', tools?.query?.approval)}
        {!readOnly && line('execute', 'runs one that writes.', tools?.execute?.approval ?? true)}
      </Stack>
    </Section>
  );
}

export function DatabasePage(): ReactNode {
  const { name } = useParams({ from: '/app/settings/databases/$name' });
  const query = useLoad(DatabaseDocument, { name }, { cache: false });
  const [editing, setEditing] = useState<{ database: DatabaseDefinition; base: BaseVersion }>();
  const mayWrite = useMayWrite('database');

  const base = query.data?.definition;
  const database = base?.document as DatabaseDefinition | undefined;
  const test = useTest(
    () => client.mutate({ mutation: TestDatabaseDocument, variables: { name } }),
    base?.version,
  );

  function closeEditor(): void {
    setEditing(undefined);
    query.refresh();
  }
  const actions = mayWrite && database && base && (
    <>
      {test.button}
      <ConnectionMenu
        kind="database"
        name={name}
        list="/settings/databases"
        onEdit={() => setEditing({ database, base })}
      />
    </>
  );
  return (
    <Page
      title={name}
      parent={
        <TextLink to="/settings/databases" activeOptions={{ exact: true }}>
          Databases
        </TextLink>
      }
      badge={database && <Access database={database} />}
      description={database?.description}
      width="narrow"
      actions={actions}
    >
      <WhenLoaded query={query}>
        {() =>
          database && (
            <>
              <Facts database={database} />
              {test.result}
              <Tools database={database} />
              <UsedBy kind="database" name={name} />
            </>
          )
        }
      </WhenLoaded>
      {editing && <DatabaseDialog {...editing} onSaved={closeEditor} onClose={closeEditor} />}
    </Page>
  );
}
