import { Button, Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import { Plug, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { type Column, DataTable, RowLink } from '../../../ui/data-table';
import { formatCount } from '../../../ui/format';
import { Page, Section } from '../../../ui/page';
import { EmptyState } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { WhenLoaded } from '../../../ui/when-loaded';
import { useAdding } from '../adding';
import { ServerDialog } from './server-dialog';
import { type Source, SourceState, ToolName } from './source';
import { ToolCatalogueDocument } from './tools.generated';

const SERVER_COLUMNS: Column<Source & { id: string }>[] = [
  {
    title: 'Server',
    cell: ({ name, description }) => (
      <>
        <RowLink to="/settings/tools/$name" params={{ name }}>
          {name}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {description}
        </Text>
      </>
    ),
  },
  {
    title: 'Tools',
    width: 190,
    cell({ discovered, tools }) {
      const asking = tools.filter(({ asks }) => asks).length;
      return discovered
        ? formatCount(tools.length, 'tool') + (asking > 0 ? `, ${asking} with approval` : '')
        : '–';
    },
  },
  {
    title: 'Open to',
    width: 140,
    cell: ({ allowUntrusted }) =>
      allowUntrusted ? <Tag tone="attention">Untrusted too</Tag> : <Tag>Trusted only</Tag>,
  },
  { title: 'Last check', width: 140, cell: (source) => <SourceState source={source} /> },
];

const BUILT_IN_COLUMNS: Column<Source['tools'][number] & { id: string }>[] = [
  { title: 'Tool', cell: (tool) => <ToolName {...tool} /> },
  { title: 'Asks first', width: 100, cell: ({ asks }) => (asks ? 'Yes' : 'No') },
  { title: 'Repeatable', width: 110, cell: ({ repeatable }) => (repeatable ? 'Yes' : 'No') },
];

const withId = <Row extends { name: string }>(row: Row): Row & { id: string } => ({ ...row, id: row.name });

export function ToolsPage(): ReactNode {
  const query = useLoad(ToolCatalogueDocument, {}, { cache: false });
  const mayWrite = useMayWrite('mcpServer');
  const adding = useAdding();
  const navigate = useNavigate();
  const add = (
    <Button leftSection={<Plus />} onClick={adding.open}>
      Add a server
    </Button>
  );
  return (
    <Page
      title="MCP servers"
      description="The tools that agents and workflows can call. An admin adds a server by its address, and the operator also by a command."
      actions={mayWrite && add}
    >
      <WhenLoaded query={query}>
        {({ toolSources }) => {
          const servers = toolSources.filter(({ kind }) => kind === 'mcpServer');
          const builtIns = toolSources.flatMap(({ builtIn, tools }) => (builtIn ? tools : []));
          return (
            <>
              {servers.length > 0 ? (
                <DataTable label="MCP servers" columns={SERVER_COLUMNS} rows={servers.map(withId)} />
              ) : (
                <EmptyState icon={Plug} title="No MCP servers yet" manual="reference/definitions#mcp-servers">
                  {mayWrite ? 'Add one, and Forge lists its tools.' : 'Ask an admin to add one.'}
                </EmptyState>
              )}
              {builtIns.length > 0 && (
                <Section
                  title="Built-in tools"
                  description="They come with Forge, and any agent or workflow may be given them."
                >
                  <DataTable label="Built-in tools" columns={BUILT_IN_COLUMNS} rows={builtIns.map(withId)} />
                </Section>
              )}
            </>
          );
        }}
      </WhenLoaded>
      {mayWrite && adding.name !== undefined && (
        <ServerDialog
          server={{ kind: 'mcpServer', name: adding.name }}
          onSaved={(name) =>
            void navigate({ to: '/settings/tools/$name', params: { name }, replace: adding.name !== '' })
          }
          onClose={adding.close}
        />
      )}
    </Page>
  );
}
