import { type CollectionDefinition, DEFAULT_LANGUAGE, type Language, LANGUAGES } from '@forge/domain';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Column } from '../../ui/data-table';
import { capitalised, formatCount } from '../../ui/format';
import { Section } from '../../ui/page';
import { ChoiceField, ProseField } from '../editor/fields/basic';
import { Naming, Sharing } from '../editor/fields/identity';
import { ModelField } from '../editor/fields/pickers';
import { Columns } from '../editor/fields/rows';
import { type FieldsProps, LibraryForm, NewPage } from '../library/form';
import { ItemPage, type Tab } from '../library/item-page';
import type { LibraryRowFragment } from '../library/library.generated';
import { LibraryList } from '../library/list-page';
import { Documents } from './documents';
import { GoldenSet } from './golden-set';
import { Search } from './search';

const NEW: CollectionDefinition = { kind: 'collection', name: '' };
const COLUMNS: Column<LibraryRowFragment>[] = [
  { title: 'Documents', width: 120, cell: ({ collection }) => formatCount(collection?.documents ?? 0) },
];
const TABS: Tab<'collection'>[] = [
  { label: 'Documents', Content: Documents },
  { id: 'search', label: 'Search', Content: Search },
  { id: 'golden', label: 'Golden set', Content: GoldenSet },
  {
    id: 'settings',
    label: 'Settings',
    forBuilders: true,
    Content: ({ item }) => <LibraryForm from={item} Fields={CollectionFields} />,
  },
];
const LANGUAGE_CHOICES = LANGUAGES.map((language): [Language, string] => [
  language,
  language === 'simple' ? 'Any: words as they are written' : capitalised(language),
]);

export const CollectionsPage = (): ReactNode => <LibraryList kind="collection" columns={COLUMNS} />;
export const CollectionPage = (): ReactNode => <ItemPage kind="collection" tabs={TABS} />;
export const NewCollectionPage = (): ReactNode => <NewPage start={NEW} Fields={CollectionFields} />;

function CollectionFields({ slot, savedAs }: FieldsProps<CollectionDefinition>): ReactNode {
  return (
    <>
      <Stack gap="sm">
        <Naming slot={slot} savedAs={savedAs} example="Handbook" />
        <ProseField
          slot={slot.at('description')}
          label="Description"
          placeholder="What its documents cover"
        />
      </Stack>
      <Section title="Search" description="Changing either of these indexes every document again.">
        <Columns>
          <ChoiceField
            slot={slot.at('language')}
            label="Language"
            description="Forms of one word then match each other."
            usual={DEFAULT_LANGUAGE}
            choices={LANGUAGE_CHOICES}
          />
          <ModelField
            slot={slot.at('embeddingModel')}
            type="embedding"
            label="Embedding model"
            description="With one, a search also goes by meaning."
          />
        </Columns>
      </Section>
      <Sharing slot={slot} />
    </>
  );
}
