import type { PluginDefinition } from '@forge/domain';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Column } from '../../ui/data-table';
import { formatCount } from '../../ui/format';
import { ProseField, TextField } from '../editor/fields/basic';
import { Naming } from '../editor/fields/identity';
import { type FieldsProps, LibraryForm, NewPage } from '../library/form';
import { HISTORY, ItemPage, type Tab } from '../library/item-page';
import type { LibraryRowFragment } from '../library/library.generated';
import { LibraryList } from '../library/list-page';
import { Members } from './members';
import { TrustButton } from './trust';

const NEW: PluginDefinition = { kind: 'plugin', name: '', version: '1.0.0' };
const COLUMNS: Column<LibraryRowFragment>[] = [
  { title: 'Members', width: 110, cell: ({ plugin }) => formatCount(plugin?.members.length ?? 0) },
];
const TABS: Tab<'plugin'>[] = [
  { label: 'Members', Content: Members },
  {
    id: 'settings',
    label: 'Settings',
    forBuilders: true,
    Content: ({ item }) => <LibraryForm from={item} Fields={PluginFields} />,
  },
  HISTORY,
];

export const PluginsPage = (): ReactNode => <LibraryList kind="plugin" columns={COLUMNS} />;
export const PluginPage = (): ReactNode => <ItemPage kind="plugin" tabs={TABS} Actions={TrustButton} />;
export const NewPluginPage = (): ReactNode => <NewPage start={NEW} Fields={PluginFields} />;

function PluginFields({ slot, savedAs }: FieldsProps<PluginDefinition>): ReactNode {
  return (
    <Stack gap="sm">
      <Naming slot={slot} savedAs={savedAs} example="Billing desk" />
      <ProseField
        slot={slot.at('description')}
        label="Description"
        placeholder="What it is for, in a sentence"
      />
      <TextField
        slot={slot.at('version')}
        label="Version"
        description="As you number it for those who import it."
        maw={280}
      />
    </Stack>
  );
}
