import type { EmbedDefinition } from '@forge/domain';
import { Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Ban } from 'lucide-react';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { Labelled } from '../../ui/page';
import { Snippet } from '../../ui/snippet';
import { Note } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { LibraryForm, NewPage } from '../library/form';
import { HISTORY, type Item, ItemPage, type Tab } from '../library/item-page';
import { LibraryList } from '../library/list-page';
import { EmbedActions } from './actions';
import { Conversations, Usage } from './activity';
import { EmbedFields } from './embed-fields';
import classes from './embeds.module.css';
import { Preview } from './preview';

const TABS: Tab<'embed'>[] = [
  { label: 'Overview', Content: Overview },
  { id: 'conversations', label: 'Conversations', Content: Conversations },
  { id: 'usage', label: 'Usage', Content: Usage },
  {
    id: 'settings',
    label: 'Settings',
    forBuilders: true,
    Content: ({ item }) =>
      item.embed?.revokedAt ? (
        <Revoked at={item.embed.revokedAt} />
      ) : (
        <LibraryForm from={item} Fields={EmbedFields} wide />
      ),
  },
  HISTORY,
];

export const EmbedsPage = (): ReactNode => <LibraryList kind="embed" />;
export const EmbedPage = (): ReactNode => <ItemPage kind="embed" tabs={TABS} Actions={EmbedActions} />;

export function NewEmbedPage(): ReactNode {
  const { target = '' } = useSearch({ strict: false });
  const start: EmbedDefinition = {
    kind: 'embed',
    name: '',
    target,
    sites: [],
    limits: { spendUsdPerDay: 5 },
  };
  return <NewPage start={start} Fields={EmbedFields} />;
}

function Revoked({ at }: { at: string }): ReactNode {
  return (
    <Note tone="neutral" icon={Ban}>
      It was revoked <RelativeTime at={at} />. It works on no site, and cannot be changed.
    </Note>
  );
}

function Overview({ item: { embed, document } }: { item: Item<'embed'> }): ReactNode {
  if (!embed) return null;
  if (embed.revokedAt) return <Revoked at={embed.revokedAt} />;
  return (
    <div className={classes.beside}>
      <Stack>
        {embed.problem && (
          <Note tone="bad" title="It turns every visitor away">
            {embed.problem}
          </Note>
        )}
        <Snippet label="Paste this into each page" text={embed.snippet} />
        <Labelled label="Allowed sites">{document.sites.join(', ')}</Labelled>
        <Labelled label="Runs">
          <TextLink to="/runs" search={{ of: document.target }} underline="always">
            {document.target}
          </TextLink>
          , as {embed.owner.name} at member level
        </Labelled>
        <Text size="sm" c="dimmed">
          The preview is the real chat, so its messages count towards the limits.
        </Text>
      </Stack>
      <Preview embedKey={embed.key} />
    </div>
  );
}
