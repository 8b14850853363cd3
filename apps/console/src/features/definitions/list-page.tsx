import { ActionIcon, Button, Group } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Bot, LayoutGrid, List, Play, Plus, SearchX, Upload, Workflow } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { useLive } from '../../api/live';
import { usePreference } from '../../api/preferences';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { ActionMenu, PointerMenu } from '../../ui/action-menu';
import { SearchBox } from '../../ui/filters';
import { ButtonLink } from '../../ui/links';
import { notifyError } from '../../ui/notify';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState, Loading } from '../../ui/states';
import { RunsChangedDocument } from '../runs/list.generated';
import { StartDialog } from '../runs/start-dialog';
import { NoModelNotice } from '../settings/models/no-model-notice';
import { useDefinitionActions } from './actions';
import { RunnablesDocument } from './definitions.generated';
import { Examples } from './examples';
import { CardView, type Row, TableView } from './list-views';

const KINDS = {
  agent: { title: 'Agents', icon: Bot, description: 'A model with instructions and tools of its own.' },
  workflow: {
    title: 'Workflows',
    icon: Workflow,
    description: 'Steps that run in order, wait for people and survive restarts.',
  },
};

const VIEW_NAMES = ['table', 'cards'] as const;
const VIEWS = {
  table: { label: 'Table view', icon: List, component: TableView },
  cards: { label: 'Card view', icon: LayoutGrid, component: CardView },
};

type Kind = keyof typeof KINDS;
type ViewName = keyof typeof VIEWS;

export const AgentsPage = (): ReactNode => <ListPage kind="agent" />;
export const WorkflowsPage = (): ReactNode => <ListPage kind="workflow" />;

function ListPage({ kind }: { kind: Kind }): ReactNode {
  const { title, description } = KINDS[kind];
  const { q, after } = useSearch({ strict: false });
  const query = useLoad(RunnablesDocument, { kind, search: q, after });
  useLive(RunsChangedDocument, query.refresh);
  const [view, setView] = usePreference('listView', VIEW_NAMES);
  const [starting, setStarting] = useState<string>();
  const [pointed, setPointed] = useState<{ row: Row; x: number; y: number }>();
  const { itemsFor, dialogs } = useDefinitionActions({ onCopied: query.refresh, onDeleted: query.refresh });
  const mayRun = useHasRole('member');
  const mayBuild = useHasRole('builder');

  const actionsOf = (row: Row): ReactNode => (
    <Group gap={4} justify="end" wrap="nowrap">
      {mayRun && !row.utility && !row.whyNotRun && (
        <Button
          variant="default"
          size="xs"
          leftSection={<Play />}
          aria-label={`Run ${row.title ?? row.name}`}
          onClick={() => setStarting(row.name)}
        >
          Run
        </Button>
      )}
      <ActionMenu of={row.title ?? row.name}>{itemsFor(row)}</ActionMenu>
    </Group>
  );
  function onContextMenu(row: Row, event: MouseEvent): void {
    event.preventDefault();
    setPointed({ row, x: event.clientX, y: event.clientY });
  }
  const create = (
    <>
      <ButtonLink to="/import" variant="default" leftSection={<Upload />}>
        Import
      </ButtonLink>
      <ButtonLink to={`/new/${kind}`} leftSection={<Plus />}>
        New {kind}
      </ButtonLink>
    </>
  );
  const View = view && VIEWS[view].component;

  return (
    <Page title={title} description={description} actions={mayBuild && create}>
      <NoModelNotice />
      <Group justify="space-between" gap="xs" wrap="nowrap">
        <SearchBox label={`Search ${kind}s`} />
        <ViewToggle view={view} onChange={(chosen) => void setView(chosen).catch(notifyError)} />
      </Group>
      <PagedList
        query={query}
        select={(data) => data.definitions}
        empty={<Empty kind={kind} searching={Boolean(q)} />}
      >
        {(rows) =>
          View ? (
            <View label={title} rows={rows} actionsOf={actionsOf} onContextMenu={onContextMenu} />
          ) : (
            <Loading />
          )
        }
      </PagedList>
      {mayBuild && query.data && !q && <Examples onAdded={query.refresh} onRun={setStarting} />}
      {pointed && (
        <PointerMenu
          key={`${pointed.x},${pointed.y}`}
          of={pointed.row.title ?? pointed.row.name}
          x={pointed.x}
          y={pointed.y}
          onClose={() => setPointed(undefined)}
        >
          {itemsFor(pointed.row)}
        </PointerMenu>
      )}
      {dialogs}
      {starting && <StartDialog name={starting} onClose={() => setStarting(undefined)} />}
    </Page>
  );
}

function ViewToggle({ view, onChange }: { view?: ViewName; onChange: (view: ViewName) => void }): ReactNode {
  return (
    <ActionIcon.Group>
      {VIEW_NAMES.map((name) => {
        const { label, icon: Icon } = VIEWS[name];
        return (
          <ActionIcon
            key={name}
            variant="default"
            size={36}
            aria-label={label}
            title={label}
            aria-pressed={name === view}
            bg={name === view ? 'var(--selected)' : undefined}
            c={name === view ? undefined : 'dimmed'}
            onClick={() => onChange(name)}
          >
            <Icon />
          </ActionIcon>
        );
      })}
    </ActionIcon.Group>
  );
}

function Empty({ kind, searching }: { kind: Kind; searching: boolean }): ReactNode {
  const mayBuild = useHasRole('builder');
  return searching ? (
    <EmptyState icon={SearchX} title={`No ${kind} matches`}>
      Try another word from its name or description.
    </EmptyState>
  ) : (
    <EmptyState
      icon={KINDS[kind].icon}
      title={`No ${kind}s yet`}
      manual={kind === 'agent' ? 'guides/first-agent' : 'guides/payment'}
    >
      {mayBuild
        ? 'Create one, import a file, or start from an example.'
        : 'Those that a builder shares with you will be listed here.'}
    </EmptyState>
  );
}
