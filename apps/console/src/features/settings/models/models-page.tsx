import type { ModelDefinition } from '@forge/domain';
import { Button, Code, Menu, Stack } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Cpu, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { ActionMenu } from '../../../ui/action-menu';
import { type Column, DataTable } from '../../../ui/data-table';
import { Page, Section } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { WhenLoaded } from '../../../ui/when-loaded';
import { DeleteDialog } from '../../definitions/delete-dialog';
import { useAdding } from '../adding';
import { ModelCard } from './model-card';
import { ModelDialog } from './model-dialog';
import { ModelDefinitionsDocument } from './models.generated';
import { NoModelNotice } from './no-model-notice';
import { ModelSetupStateDocument, type ModelSetupStateQuery } from './setup.generated';
import { PROVIDER_NAMES } from './words';

type Provider = ModelSetupStateQuery['modelSetup']['providers'][number];

const PROVIDER_COLUMNS: Column<Provider & { id: string }>[] = [
  { title: 'Provider', cell: ({ name }) => PROVIDER_NAMES[name] },
  { title: 'Setting', width: 190, cell: ({ setting }) => <Code>{setting}</Code> },
  {
    title: 'State',
    width: 96,
    cell: ({ configured }) => (configured ? <Tag tone="good">Set</Tag> : <Tag>Not set</Tag>),
  },
];

export function ModelsPage(): ReactNode {
  const { after } = useSearch({ from: '/app/settings/models' });
  const list = useLoad(ModelDefinitionsDocument, { after });
  const setup = useLoad(ModelSetupStateDocument, {});
  const mayWrite = useMayWrite('model');
  const adding = useAdding();
  const [editing, setEditing] = useState<{ model: ModelDefinition; version?: number }>();
  const [deleting, setDeleting] = useState<string>();
  const { defaultModel, providers } = setup.data?.modelSetup ?? {};
  const undescribed = defaultModel?.name === null ? defaultModel : undefined;

  function refresh(): void {
    list.refresh();
    setup.refresh();
  }
  const add = (
    <Button leftSection={<Plus />} onClick={adding.open}>
      Add a model
    </Button>
  );
  const empty = !undescribed && (
    <EmptyState icon={Cpu} title="No models yet">
      {mayWrite ? 'Add one, test it, and agents can pick it by name.' : 'An admin can add one.'}
    </EmptyState>
  );
  return (
    <Page
      title="Models"
      description="What agents can use, with prices per million tokens."
      width="narrow"
      actions={mayWrite && add}
    >
      <NoModelNotice />
      {undescribed && (
        <ModelCard
          spec={undescribed}
          isDefault
          actions={
            <Button
              variant="default"
              size="xs"
              onClick={() =>
                setEditing({
                  model: {
                    kind: 'model',
                    name: 'default',
                    provider: undescribed.provider,
                    id: undescribed.modelId,
                  },
                })
              }
            >
              Set its price
            </Button>
          }
        />
      )}
      <PagedList query={list} select={(data) => data.definitions} empty={empty}>
        {(rows) => (
          <Stack gap="xs">
            {rows.map(
              ({ name, version, document, modelSpec }) =>
                modelSpec && (
                  <ModelCard
                    // A test says nothing of a later version.
                    key={`${name}@${version}`}
                    spec={modelSpec}
                    isDefault={defaultModel?.name === name}
                    actions={
                      <ActionMenu of={name}>
                        <Menu.Item
                          leftSection={<Pencil />}
                          onClick={() => setEditing({ model: document as ModelDefinition, version })}
                        >
                          Edit
                        </Menu.Item>
                        <Menu.Item
                          leftSection={<Trash2 />}
                          c="var(--tone-bad)"
                          onClick={() => setDeleting(name)}
                        >
                          Delete
                        </Menu.Item>
                      </ActionMenu>
                    }
                  />
                ),
            )}
          </Stack>
        )}
      </PagedList>
      <Section
        title="Providers"
        description={
          <>
            Only the operator sets these, and the default model (<Code>FORGE_AI_MODEL</Code>), in Forge’s
            environment or its <Code>.env</Code> file. They apply to every workspace after a restart.
          </>
        }
      >
        <WhenLoaded query={setup}>
          {({ modelSetup }) => (
            <DataTable
              label="Providers"
              columns={PROVIDER_COLUMNS}
              rows={modelSetup.providers.map((each) => ({ ...each, id: each.name }))}
            />
          )}
        </WhenLoaded>
      </Section>
      {mayWrite && providers && adding.name !== undefined && (
        <ModelDialog
          model={{
            kind: 'model',
            name: adding.name,
            id: '',
            provider: providers.find(({ configured }) => configured)?.name ?? 'openai',
          }}
          providers={providers}
          onSaved={refresh}
          onClose={adding.close}
        />
      )}
      {providers && editing && (
        <ModelDialog
          {...editing}
          providers={providers}
          onSaved={refresh}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <DeleteDialog
          definition={{ kind: 'model', name: deleting }}
          onDeleted={refresh}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
