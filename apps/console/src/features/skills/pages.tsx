import { SKILL_FILE, type SkillDefinition } from '@forge/domain';
import { Paper, Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import { TextLink } from '../../ui/links';
import { Markdown } from '../../ui/markdown';
import { Section } from '../../ui/page';
import { Note } from '../../ui/states';
import { Value } from '../../ui/value';
import { openedOf } from '../editor/save-version';
import { Fold } from '../library/fold';
import { LibraryForm, NewPage } from '../library/form';
import { HISTORY, type Item, ItemPage, type Tab } from '../library/item-page';
import { LibraryList } from '../library/list-page';
import { ReviewLink } from '../publishing/draft-note';
import { SkillFields } from './skill-fields';

const TABS: Tab<'skill'>[] = [
  { label: 'Skill', Content: Skill },
  {
    id: 'edit',
    label: 'Edit',
    forBuilders: true,
    Content: ({ item }) => (
      <LibraryForm from={openedOf<'skill'>(item)} Fields={SkillFields} onSaved={item.refresh} />
    ),
  },
  HISTORY,
];

export const SkillsPage = (): ReactNode => <LibraryList kind="skill" />;
export const SkillPage = (): ReactNode => <ItemPage kind="skill" tabs={TABS} />;

export function NewSkillPage(): ReactNode {
  const { plugin } = useSearch({ strict: false });
  const start: SkillDefinition = {
    kind: 'skill',
    name: '',
    description: '',
    body: '',
    ...(plugin && { plugin }),
  };
  return <NewPage start={start} Fields={SkillFields} />;
}

function Skill({ item: { document, version, trusted, trustedVersion } }: { item: Item<'skill'> }): ReactNode {
  const mayReview = useHasRole('builder');
  const { body, files = {}, plugin } = document;
  return (
    <Stack gap="lg">
      {!trusted && version > 0 && (
        <Note tone="attention">
          {trustedVersion
            ? `Agents keep to version ${trustedVersion} until an admin trusts version ${version}.`
            : 'A run that uses it is untrusted, until an admin trusts it.'}{' '}
          {mayReview && (
            <ReviewLink of={{ kind: 'skill', name: document.name }} version={version}>
              Review it
            </ReviewLink>
          )}
        </Note>
      )}
      {plugin && (
        <Text size="sm" c="dimmed">
          A member of{' '}
          <TextLink to="/plugins/$name/{-$tab}" params={{ name: plugin, tab: undefined }} underline="always">
            {plugin}
          </TextLink>
        </Text>
      )}
      <Section title={SKILL_FILE} description={version > 0 ? `Version ${version}` : 'Its draft'}>
        <Paper withBorder px="md" py="sm">
          <Markdown text={body} />
        </Paper>
      </Section>
      {Object.keys(files).length > 0 && (
        <Section title="Files" description="An agent can read them. Nothing in a skill is ever run.">
          {Object.entries(files).map(([path, text]) => (
            <Fold key={path} summary={path}>
              <Value value={text} />
            </Fold>
          ))}
        </Section>
      )}
    </Stack>
  );
}
