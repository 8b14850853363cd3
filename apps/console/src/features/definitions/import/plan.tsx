import { nounOf, rulesOf } from '@forge/domain';
import { Stack, Text } from '@mantine/core';
import { CircleX, ExternalLink, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHasRole, useMayWrite } from '../../../app/session';
import { type Column, DataTable } from '../../../ui/data-table';
import { capitalised } from '../../../ui/format';
import { ButtonLink } from '../../../ui/links';
import { Section } from '../../../ui/page';
import { Note } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import type { PlanImportQuery } from './import.generated';

export type Plan = PlanImportQuery['planImport'];
type Item = Plan['items'][number];
type Named = { kind: string; name: string };

const withIds = <Row extends Named>(rows: Row[]): (Row & { id: string })[] =>
  rows.map((row) => ({ ...row, id: `${row.kind}/${row.name}` }));

const NAMED: Column<Named>[] = [
  { title: 'Name', cell: ({ name }) => name },
  {
    title: 'Kind',
    width: 130,
    cell: ({ kind }) => capitalised(nounOf(kind)),
  },
];

const PLACES: Record<
  string,
  | '/settings/tools'
  | '/settings/models'
  | '/settings/channels'
  | '/settings/runtimes'
  | '/settings/apis'
  | '/settings/databases'
  | '/settings/credentials'
  | '/settings/groups'
  | '/new/config'
> = {
  api: '/settings/apis',
  database: '/settings/databases',
  runtime: '/settings/runtimes',
  mcpServer: '/settings/tools',
  credential: '/settings/credentials',
  model: '/settings/models',
  provider: '/settings/models',
  channel: '/settings/channels',
  group: '/settings/groups',
  config: '/new/config',
};

export function Missing({ missing }: Pick<Plan, 'missing'>): ReactNode {
  const isAdmin = useHasRole('admin');
  const isOperator = useMayWrite('runtime');
  if (missing.length === 0) return null;

  function fixOf({ kind, name }: Named): ReactNode {
    const isOperators = rulesOf(kind)?.writer === 'operator';
    if (kind !== 'config' && (isOperators ? !isOperator : !isAdmin))
      return `Ask ${isOperators ? 'the operator' : 'an admin'} to add it`;
    const to = PLACES[kind] ?? '/settings/secrets';
    // A new tab keeps the file here. With an opener, it starts in this tab's workspace.
    return (
      <ButtonLink
        to={to}
        search={{ add: kind === 'provider' ? undefined : name }}
        target="_blank"
        rel="opener"
        variant="default"
        size="xs"
        rightSection={<ExternalLink />}
      >
        Add the {nounOf(kind)}
      </ButtonLink>
    );
  }
  return (
    <Section
      title="Connect these first"
      description="An import never creates a model, an MCP server, a group or a secret, so a server’s tools ask first only if you mark them."
    >
      <DataTable
        label="Missing"
        columns={[...NAMED, { title: 'To fix it', width: 230, cell: fixOf }]}
        rows={withIds(missing)}
      />
    </Section>
  );
}

function effectOf({ action, baseVersion }: Item): ReactNode {
  switch (action) {
    case 'create':
      return <Tag tone="good">Will be created</Tag>;
    case 'update':
      return <Tag tone="attention">Will replace version {baseVersion}</Tag>;
    case 'unchanged':
      return <Tag>Here already</Tag>;
    case 'skip':
      return <Tag>{baseVersion > 0 ? 'Yours is used' : 'Not created'}</Tag>;
  }
}

export function Items({ items, undecided }: { items: Item[]; undecided: Named[] }): ReactNode {
  if (items.length === 0) return null;
  const clashes = (item: Item): boolean =>
    undecided.some(({ kind, name }) => kind === item.kind && name === item.name);
  const effect: Column<Item> = {
    title: 'Effect',
    width: 230,
    cell: (item) => (clashes(item) ? <Tag tone="attention">Name in use</Tag> : effectOf(item)),
  };
  return (
    <Section
      title="What the import does"
      description="What it writes is untrusted. Until an admin trusts it, it can use only the servers and secrets that allow that."
    >
      <DataTable<Item & { id: string }> label="Plan" columns={[...NAMED, effect]} rows={withIds(items)} />
    </Section>
  );
}

export function Problems({ problems, byFile }: Pick<Plan, 'problems'> & { byFile?: boolean }): ReactNode {
  return (['error', 'warning'] as const).map((severity) => {
    const found = problems.filter((problem) => problem.severity === severity);
    const isError = severity === 'error';
    return (
      found.length > 0 && (
        <Section key={severity} title={isError ? 'Errors' : 'Warnings'}>
          <Note tone={isError ? 'bad' : 'attention'} icon={isError ? CircleX : TriangleAlert}>
            <Stack component="ul" gap={6} m={0} p={0}>
              {found.map(({ file, line, field, message }, index) => (
                <Text key={index} component="li" size="sm" display="block">
                  <Text span inherit fw={500}>
                    {byFile ? file : `Line ${line}`}
                    {field && `, ${field}`}:
                  </Text>{' '}
                  {message}
                </Text>
              ))}
            </Stack>
          </Note>
        </Section>
      )
    );
  });
}
