import { useMutation } from '@apollo/client/react';
import type { RuntimeDefinition } from '@forge/domain';
import { Button, Group, Menu, Paper, Stack, Text, Title } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { CircleCheck, Pencil, PlugZap, Plus, Server, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useLoad } from '../../../api/query';
import { useHasRole, useMayWrite } from '../../../app/session';
import { ActionMenu } from '../../../ui/action-menu';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState, ErrorNote, Note } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { DeleteDialog } from '../../definitions/delete-dialog';
import { useAdding } from '../adding';
import { RUNTIME_NAMES, RuntimeDialog } from './runtime-dialog';
import { RuntimesDocument, TestRuntimeDocument } from './runtimes.generated';

export function RuntimesPage(): ReactNode {
  const { after } = useSearch({ from: '/app/settings/runtimes' });
  const query = useLoad(RuntimesDocument, { after });
  const mayWrite = useMayWrite('runtime');
  const adding = useAdding();
  const empty = (
    <EmptyState icon={Server} title="No runtimes yet" manual="reference/engines">
      {mayWrite ? 'Add one, test it, and choose it as an agent’s integration.' : 'The operator can add one.'}
    </EmptyState>
  );
  return (
    <Page
      title="Runtimes"
      description="Where agents run as themselves, with their own memory and tools."
      width="narrow"
      actions={
        mayWrite && (
          <Button leftSection={<Plus />} onClick={adding.open}>
            Add a runtime
          </Button>
        )
      }
    >
      <PagedList query={query} select={(data) => data.definitions} empty={empty}>
        {(rows) => (
          <Stack gap="xs">
            {rows.map(({ id, version, document }) => (
              <RuntimeCard
                key={id}
                runtime={document as RuntimeDefinition}
                id={id}
                version={version}
                onChanged={query.refresh}
              />
            ))}
          </Stack>
        )}
      </PagedList>
      {mayWrite && adding.name !== undefined && (
        <RuntimeDialog
          runtime={{ kind: 'runtime', name: adding.name, type: 'hermes' }}
          onSaved={query.refresh}
          onClose={adding.close}
        />
      )}
    </Page>
  );
}

function RuntimeCard({
  runtime,
  id,
  version,
  onChanged,
}: {
  runtime: RuntimeDefinition;
  id: string;
  version: number;
  onChanged: () => void;
}): ReactNode {
  const { name, type, url, command, allowUntrusted } = runtime;
  const [tests, mayWrite] = [useHasRole('admin'), useMayWrite('runtime')];
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = (): void => setDialog(undefined);
  // A failure shows through `error`.
  const [test, { data, error, loading, reset }] = useMutation(TestRuntimeDocument, { variables: { name } });
  // A test says nothing of a later version.
  useEffect(() => reset, [reset, version]);
  const { found, error: fault } = data?.testRuntime ?? {};
  return (
    <Paper component="article" aria-label={name} withBorder px="md" py="sm">
      <Stack gap="xs">
        <Group gap="xs" wrap="nowrap">
          <div style={{ flex: 1, minWidth: 0, overflowWrap: 'anywhere' }}>
            <Group gap="xs">
              <Title order={2}>{name}</Title>
              {allowUntrusted && <Tag tone="attention">Untrusted use</Tag>}
            </Group>
            <Text size="sm" c="dimmed">
              {[RUNTIME_NAMES[type], url ?? command].filter(Boolean).join(' · ')}
            </Text>
          </div>
          {tests && (
            <Button
              variant="default"
              size="xs"
              leftSection={<PlugZap />}
              loading={loading}
              onClick={() => void test().catch(() => undefined)}
            >
              Test
            </Button>
          )}
          {mayWrite && (
            <ActionMenu of={name}>
              <Menu.Item leftSection={<Pencil />} onClick={() => setDialog('edit')}>
                Edit
              </Menu.Item>
              <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDialog('delete')}>
                Delete
              </Menu.Item>
            </ActionMenu>
          )}
        </Group>
        <ErrorNote error={error} />
        {fault && (
          <Note tone="bad" role="alert" title="The test failed">
            {fault}
          </Note>
        )}
        {found && (
          <Note tone="good" role="status" icon={CircleCheck}>
            {found}
          </Note>
        )}
      </Stack>
      {dialog === 'edit' && (
        <RuntimeDialog runtime={runtime} base={{ id, version }} onSaved={onChanged} onClose={close} />
      )}
      {dialog === 'delete' && <DeleteDialog definition={runtime} onDeleted={onChanged} onClose={close} />}
    </Paper>
  );
}
