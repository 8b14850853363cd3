import { SKILL_FILE, type SkillDefinition } from '@forge/domain';
import { Paper, Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { Markdown } from '../../ui/markdown';
import { Section } from '../../ui/page';
import { Note } from '../../ui/states';
import { Value } from '../../ui/value';
import { Fold } from '../library/fold';
import { LibraryForm, NewPage } from '../library/form';
import { HISTORY, type Item, ItemPage, type Tab } from '../library/item-page';
import { LibraryList } from '../library/list-page';
import { SkillFields } from './skill-fields';

const TABS: Tab<'skill'>[] = [
  { label: 'Skill', Content: Skill },
  {
    id: 'edit',
    label: 'Edit',
    forBuilders: true,
    Content: ({ item }) => <LibraryForm from={item} Fields={SkillFields} />,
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
  const { body, files = {}, plugin } = document;
  return (
    <Stack gap="lg">
      {!trusted && (
        <Note tone="attention">
          {trustedVersion
            ? `Agents keep to version ${trustedVersion} until an admin trusts version ${version}, under History.`
            : 'A run that uses it is untrusted, until an admin trusts it under History.'}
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
      <Section title={SKILL_FILE} description={`Version ${version}`}>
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
