import { citationOf, isJsonObject, type Json, type Passage, placeOf } from '@forge/domain';
import { Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Note } from '../../ui/states';
import { Fold } from '../library/fold';
import { fingerprintOf } from './fingerprint';
import type { SourceFragment } from './knowledge.generated';

type Shown = Omit<Passage, 'score'>;
type SearchResult = { passages: Shown[]; warnings?: string[] };

export function PassageCard({ passage }: { passage: Shown }): ReactNode {
  const { collection, document, number, text } = passage;
  return (
    <Paper component="article" aria-label={citationOf(passage)} withBorder px="sm" py="xs">
      <Text size="xs" c="dimmed" mb={2}>
        <TextLink
          to="/knowledge/$name/{-$tab}"
          params={{ name: collection, tab: undefined }}
          search={{
            document,
            cited: fingerprintOf(passage),
            after: number > 1 ? String(number - 1) : undefined,
          }}
          fw={500}
        >
          {document} #{number}
        </TextLink>{' '}
        <span>{placeOf(passage)}</span>
      </Text>
      <LongText text={text} />
    </Paper>
  );
}

function Cards({ passages }: { passages: Shown[] }): ReactNode {
  return (
    <Stack gap="xs">
      {passages.map((passage) => (
        <PassageCard key={`${passage.collection}/${citationOf(passage)}`} passage={passage} />
      ))}
    </Stack>
  );
}

/** An MCP server's tool can have the same name, and any result. */
export function isSearchResult(result: Json): result is SearchResult {
  const isPassage = (each: Json): boolean =>
    isJsonObject(each) &&
    ['collection', 'document', 'heading', 'text'].every((field) => typeof each[field] === 'string');
  return isJsonObject(result) && Array.isArray(result.passages) && result.passages.every(isPassage);
}

export function Found({ passages, warnings = [] }: SearchResult): ReactNode {
  return (
    <Stack gap="xs" role="group" aria-label="Passages">
      {warnings.length > 0 && <Note tone="attention">{warnings.join(' ')}</Note>}
      {passages.length > 0 ? (
        <Cards passages={passages} />
      ) : (
        <Text size="sm" c="dimmed">
          No passage matches.
        </Text>
      )}
    </Stack>
  );
}

/** Under a reply: what it cites, and what else it was given. */
export function Sources({ sources }: { sources: SourceFragment[] }): ReactNode {
  const [cited, others] = [
    sources.filter((source) => source.cited),
    sources.filter((source) => !source.cited),
  ];
  if (sources.length === 0) return null;
  return (
    <div role="group" aria-label="Sources">
      {cited.map((passage) => (
        <Fold
          key={`${passage.collection}/${citationOf(passage)}`}
          summary={`${citationOf(passage)} ${placeOf(passage)}`}
        >
          <PassageCard passage={passage} />
        </Fold>
      ))}
      {others.length > 0 && (
        <Fold
          summary={
            <Text span size="sm" c="dimmed">
              {formatCount(others.length, 'passage')} found and not cited
            </Text>
          }
        >
          <Cards passages={others} />
        </Fold>
      )}
    </div>
  );
}
