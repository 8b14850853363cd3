import { LIMITS } from '@forge/domain';
import { Button, Group, Text, TextInput } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Search as SearchIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { useSetFilters } from '../../ui/filters';
import { WhenLoaded } from '../../ui/when-loaded';
import type { Item } from '../library/item-page';
import { SearchCollectionDocument } from './knowledge.generated';
import { Found } from './passages';

export function howSearched({ collection, document: { embeddingModel } }: Item<'collection'>): string {
  if (collection?.byMeaning)
    return `Searched by words and by meaning: full text, and pgvector with ${embeddingModel}.`;
  if (collection?.hasVectors)
    return 'Searched by words (full text). With an embedding model, under Connections, it goes by meaning too.';
  return `Searched by words (full text)${embeddingModel ? ` and not with ${embeddingModel}` : ''}, as the database has no pgvector.`;
}

/** It searches when asked, and not while someone types, as each search may be a paid call. */
export function Search({ item }: { item: Item<'collection'> }): ReactNode {
  const { q = '' } = useSearch({ strict: false });
  return (
    <>
      <Question key={q} asked={q} />
      <Text size="sm" c="dimmed">
        {howSearched(item)}
      </Text>
      {q && <Results key={`for ${q}`} collection={item.name} query={q} />}
    </>
  );
}

function Question({ asked }: { asked: string }): ReactNode {
  const [text, setText] = useState(asked);
  const setFilters = useSetFilters();
  return (
    <form
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        setFilters({ q: text.trim() });
      }}
    >
      <Group gap="xs" wrap="nowrap">
        <TextInput
          type="search"
          aria-label="Question"
          placeholder="Ask as an agent would"
          leftSection={<SearchIcon />}
          flex={1}
          autoFocus
          maxLength={LIMITS.questionChars}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Button type="submit">Search</Button>
      </Group>
    </form>
  );
}

function Results(variables: { collection: string; query: string }): ReactNode {
  return (
    <WhenLoaded query={useLoad(SearchCollectionDocument, variables, { cache: false })}>
      {({ searchCollection: { passages, warning } }) => (
        <Found passages={passages} warnings={warning ? [warning] : []} />
      )}
    </WhenLoaded>
  );
}
