import type { Command } from 'commander';
import { send } from '../api/client';
import { type Operation, operation } from '../api/operation';
import { note, printResult } from '../output';
import { formatCost } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { styled } from '../terminal/text';

interface Embed {
  key: string;
  snippet: string;
  revokedAt: string | null;
  problem: string | null;
}

type OnEmbed = Operation<{ definition: { embed: Embed } }, { name: string }>;

const EMBED = '{ embed { key snippet revokedAt problem } }';
const GET: OnEmbed = operation(`query ($name: String!) { definition(kind: embed, name: $name) ${EMBED} }`);
const REGENERATE: OnEmbed = operation(
  `mutation ($name: String!) { definition: regenerateEmbedKey(name: $name) ${EMBED} }`,
);
const REVOKE: OnEmbed = operation(
  `mutation ($name: String!) { definition: revokeEmbed(name: $name) ${EMBED} }`,
);
const USAGE = operation<
  { days: { day: string; messages: number; costUsd: number | null }[] },
  { name: string }
>(`
  query ($name: String!) { days: embedUsage(name: $name) { day messages costUsd } }`);

function printing(request: OnEmbed): (name: string, options: unknown, command: Command) => Promise<void> {
  return async (name, _options, command) => {
    const { embed } = (await send(request, { name })).definition;
    if (embed.problem) note(styled('yellow', `It turns every visitor away. ${embed.problem}`));
    printResult(command, { name, ...embed }, embed.revokedAt ? `${name} is revoked.` : embed.snippet);
  };
}

export function embedsCommand(program: Command): void {
  const embeds = program
    .command('embeds')
    .summary('put an agent on a website')
    .description(
      'Manage website embeds. `forge apply` creates and changes them, and `forge list embeds` lists them.',
    );
  const on = (name: string, description: string): Command =>
    embeds.command(name).description(description).argument('<name>');
  on('snippet', 'print the tag to paste into a page').action(printing(GET));
  on('regenerate', 'give it a new key, which stops the old snippet').action(printing(REGENERATE));
  on('revoke', 'stop it on every site, for good').action(printing(REVOKE));
  on('usage', 'list its messages and its spend by day').action(
    async (name: string, _options: unknown, command: Command) =>
      printListing(command, { items: (await send(USAGE, { name })).days, hasMore: false }, '', {
        DAY: ({ day }) => day,
        MESSAGES: ({ messages }) => String(messages),
        COST: ({ costUsd }) => formatCost(costUsd),
      }),
  );
}
