import { firstLine } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { CliError } from '../failure';
import { printListing } from '../terminal/listing';
import { TryServerDocument } from './mcp-servers.generated';

async function test(name: string, _options: unknown, command: Command): Promise<void> {
  const { error, tools } = (await send(TryServerDocument, { name })).test;
  if (error) throw new CliError('BAD_INPUT', error);
  printListing(command, { items: tools, hasMore: false }, `${name} offers no tools.`, {
    TOOL: (tool) => tool.name,
    ASKS: ({ asks }) => (asks ? 'yes' : 'no'),
    REPEATABLE: ({ repeatable }) => (repeatable ? 'yes' : 'no'),
    DESCRIPTION: ({ description }) => firstLine(description),
  });
}

export function mcpServersCommand(program: Command): void {
  program
    .command('mcp-servers')
    .summary('test MCP servers')
    .description('`forge apply` adds them, and `forge list mcpServer` lists them.')
    .command('test')
    .description('have a worker connect to one, and list its tools; exit 1 if it cannot')
    .argument('<name>')
    .action(test);
}
