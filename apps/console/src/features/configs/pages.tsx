import { type ConfigDefinition, cutText, spellRead } from '@forge/domain';
import { Code, Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import type { Column } from '../../ui/data-table';
import { Section } from '../../ui/page';
import { Note } from '../../ui/states';
import { Value } from '../../ui/value';
import { asDocument } from '../definitions/documents';
import { UsedBy } from '../definitions/used-by';
import { openedOf } from '../editor/save-version';
import { LibraryForm, NewPage } from '../library/form';
import { HISTORY, type Item, ItemPage, type Tab } from '../library/item-page';
import { LibraryList, type LibraryRow } from '../library/list-page';
import { ReviewLink } from '../publishing/draft-note';
import { ConfigFields } from './config-fields';

const TABS: Tab<'config'>[] = [
  { label: 'Config', Content: Config },
  {
    id: 'edit',
    label: 'Edit',
    forBuilders: true,
    Content: ({ item }) => (
      <LibraryForm from={openedOf<'config'>(item)} Fields={ConfigFields} onSaved={item.refresh} />
    ),
  },
  HISTORY,
];

const VALUE: Column<LibraryRow> = {
  title: 'Value',
  cell: ({ document = null }) => (
    <Text size="sm" ff="monospace" truncate>
      {cutText(JSON.stringify(asDocument<'config'>(document).value), 200)}
    </Text>
  ),
};

export const ConfigsPage = (): ReactNode => <LibraryList kind="config" columns={[VALUE]} />;
export const ConfigPage = (): ReactNode => <ItemPage kind="config" tabs={TABS} />;

export function NewConfigPage(): ReactNode {
  const { add = '' } = useSearch({ from: '/app/new/config' });
  const start: ConfigDefinition = { kind: 'config', name: add, value: '' };
  return <NewPage start={start} Fields={ConfigFields} />;
}

function Config({ item }: { item: Item<'config'> }): ReactNode {
  const { name, document, version, trusted, trustedVersion } = item;
  const mayBuild = useHasRole('builder');
  return (
    <Stack gap="lg">
      {!trusted && version > 0 && (
        <Note tone="attention">
          {trustedVersion
            ? `Runs keep to version ${trustedVersion} until an admin trusts version ${version}.`
            : 'A run that reads it is untrusted, until an admin trusts it.'}{' '}
          {mayBuild && (
            <ReviewLink of={item} version={version}>
              Review it
            </ReviewLink>
          )}
        </Note>
      )}
      <Section
        title="Value"
        description={`${version > 0 ? `Version ${version}` : 'Its draft'}. A run keeps the version that it started with.`}
      >
        <Value value={document.value} />
        <Text size="sm" c="dimmed" mt="xs">
          Write <Code>{`{{config.${name}}}`}</Code> in a template, or{' '}
          <Code>{spellRead(['config', name], 'expression')}</Code> in a condition or in code.
        </Text>
      </Section>
      {mayBuild && <UsedBy kind="config" name={name} />}
    </Stack>
  );
}
