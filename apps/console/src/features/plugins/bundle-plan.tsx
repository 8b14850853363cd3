import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Column, DataTable } from '../../ui/data-table';
import { capitalised, formatCount } from '../../ui/format';
import { LongText } from '../../ui/long-text';
import { Section } from '../../ui/page';
import { Note } from '../../ui/states';
import { Tag, type Tone } from '../../ui/status';
import { Problems } from '../definitions/import/plan';
import { DiffText } from '../editor/diff';
import { Fold } from '../library/fold';
import type { PlanBundleQuery } from './plugins.generated';

export type Plan = PlanBundleQuery['planBundle'];
type Member = Plan['members'][number];

const ACTIONS: Record<Member['action'], { member: string; file: string; tone: Tone }> = {
  create: { member: 'Will be created', file: 'New', tone: 'good' },
  update: { member: 'Will be changed', file: 'Changed', tone: 'attention' },
  remove: { member: 'Will be removed', file: 'Removed', tone: 'bad' },
  unchanged: { member: 'Here already', file: 'Unchanged', tone: 'neutral' },
};

const MEMBER: Column<Member>[] = [
  { title: 'Name', cell: ({ name }) => name },
  { title: 'Kind', width: 130, cell: ({ kind }) => capitalised(kind) },
  {
    title: 'Effect',
    width: 170,
    cell: ({ action, clashes }) => (
      <Tag tone={ACTIONS[action].tone}>{clashes ? 'Name in use' : ACTIONS[action].member}</Tag>
    ),
  },
];

const LEFT_OUT: Column<Plan['leftOut'][number]>[] = [
  { title: 'Part', cell: ({ path }) => <LongText text={path} /> },
  { title: 'Why', cell: ({ reason }) => <LongText text={reason} /> },
];

/** What it does to each member, then each file against the plugin as it is now. */
export function PlanView({
  plan: { refusal, members, files, leftOut, problems },
}: {
  plan: Plan;
}): ReactNode {
  const changed = files.filter(({ action }) => action !== 'unchanged');
  return (
    <>
      {refusal && (
        <Note tone="bad" role="alert">
          {refusal}
        </Note>
      )}
      <Problems problems={problems} byFile />
      {members.length > 0 && (
        <Section
          title="What the import does"
          description="All of it or none. What it writes is untrusted until an admin trusts it."
        >
          <DataTable<Member & { id: string }>
            label="Plan"
            columns={MEMBER}
            rows={members.map((member) => ({ ...member, id: `${member.kind}/${member.name}` }))}
          />
        </Section>
      )}
      {changed.length > 0 && (
        <Section title="Files" description="As Forge keeps them, against what it has now.">
          {changed.map(({ path, action, diff }) => (
            <Fold
              key={path}
              startsOpen={action === 'update' && changed.length <= 10}
              summary={
                <>
                  {path} <Tag tone={ACTIONS[action].tone}>{ACTIONS[action].file}</Tag>
                </>
              }
            >
              <DiffText label={`Changes to ${path}`} diff={diff} />
            </Fold>
          ))}
          {files.length > changed.length && (
            <Text size="sm" c="dimmed" mt="xs">
              {formatCount(files.length - changed.length, 'other file')} unchanged
            </Text>
          )}
        </Section>
      )}
      {leftOut.length > 0 && (
        <Section title="Left out" description="None of this is saved, run or connected.">
          <DataTable<Plan['leftOut'][number] & { id: string }>
            label="Left out"
            columns={LEFT_OUT}
            rows={leftOut.map((part) => ({ ...part, id: part.path }))}
          />
        </Section>
      )}
    </>
  );
}
