import type { ModelDefinition } from '@forge/domain';
import { Button, Menu, Stack } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Cpu, Pencil, Plus, Star, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { ActionMenu } from '../../../ui/action-menu';
import { Page, Section } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { WhenLoaded } from '../../../ui/when-loaded';
import { DeleteDialog } from '../../definitions/delete-dialog';
import type { BaseVersion } from '../../definitions/write';
import { useAdding } from '../adding';
import { ConnectDialogs } from './connect-dialogs';
import { type DefaultChange, DefaultDialog } from './default-dialog';
import { ModelCard } from './model-card';
import { ModelDialog } from './model-dialog';
import { ModelDefinitionsDocument } from './models.generated';
import { NoModelNotice } from './no-model-notice';
import { Providers } from './providers';
import { refreshModels } from './setup';
import { ModelSetupStateDocument } from './setup.generated';

export function ModelsPage(): ReactNode {
  const { after } = useSearch({ from: '/app/settings/models' });
  const list = useLoad(ModelDefinitionsDocument, { after });
  const setup = useLoad(ModelSetupStateDocument, {});
  const mayWrite = useMayWrite('model');
  const adding = useAdding();
  const [addingProvider, setAddingProvider] = useState(false);
  const [editing, setEditing] = useState<{ model: ModelDefinition; base?: BaseVersion }>();
  const [deleting, setDeleting] = useState<string>();
  const [defaulting, setDefaulting] = useState<DefaultChange>();
  const { defaultModel, defaultChosen, defaultEmbeddingModel } = setup.data?.modelSetup ?? {};
  const undescribed = defaultModel?.name === null ? defaultModel : undefined;

  function actionsOf(model: ModelDefinition, base: BaseVersion): ReactNode {
    const { name, type = 'chat' } = model;
    const isChosen = name === defaultEmbeddingModel?.name || (defaultChosen && name === defaultModel?.name);
    return (
      <ActionMenu of={name}>
        <Menu.Item leftSection={<Pencil />} onClick={() => setEditing({ model, base })}>
          Edit
        </Menu.Item>
        <Menu.Item leftSection={<Star />} onClick={() => setDefaulting({ type, name, chosen: !isChosen })}>
          {isChosen ? 'Remove default' : 'Make default'}
        </Menu.Item>
        <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(name)}>
          Delete
        </Menu.Item>
      </ActionMenu>
    );
  }

  const add = (
    <Button leftSection={<Plus />} onClick={adding.open}>
      Add a model
    </Button>
  );
  const addProvider = (
    <Button
      variant="default"
      size="xs"
      mt="xs"
      leftSection={<Plus />}
      onClick={() => setAddingProvider(true)}
    >
      Add a provider
    </Button>
  );
  const empty = !undescribed && (
    <EmptyState icon={Cpu} title="No models yet" manual="guides/first-agent">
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
                    provider: undescribed.providerName,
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
              ({ id, name, version, document, modelSpec }) =>
                modelSpec && (
                  <ModelCard
                    // A test says nothing of a later version.
                    key={`${name}@${version}`}
                    spec={modelSpec}
                    isDefault={name === defaultModel?.name || name === defaultEmbeddingModel?.name}
                    actions={actionsOf(document as ModelDefinition, { id, version })}
                  />
                ),
            )}
          </Stack>
        )}
      </PagedList>
      <Section title="Providers" description="The services that answer for models.">
        <WhenLoaded query={setup}>{(data) => <Providers setup={data} />}</WhenLoaded>
        {mayWrite && addProvider}
      </Section>
      {mayWrite && adding.name !== undefined && <ConnectDialogs name={adding.name} onClose={adding.close} />}
      {addingProvider && <ConnectDialogs newProvider onClose={() => setAddingProvider(false)} />}
      {setup.data && editing && (
        <ModelDialog {...editing} setup={setup.data} onClose={() => setEditing(undefined)} />
      )}
      {defaulting && <DefaultDialog change={defaulting} onClose={() => setDefaulting(undefined)} />}
      {deleting && (
        <DeleteDialog
          definition={{ kind: 'model', name: deleting }}
          onDeleted={refreshModels}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
