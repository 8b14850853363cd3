import { formatCost } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { note, printResult } from '../output';
import { printListing } from '../terminal/listing';
import { styled } from '../terminal/text';
import {
  EmbedDocument,
  EmbedUsageDocument,
  RegenerateEmbedKeyDocument,
  RevokeEmbedDocument,
} from './embeds.generated';

function printing(
  request: typeof EmbedDocument,
): (name: string, options: unknown, command: Command) => Promise<void> {
  return async (name, _options, command) => {
    const embed = (await send(request, { name })).definition.embed!;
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
  on('snippet', 'print the tag to paste into a page').action(printing(EmbedDocument));
  on('regenerate', 'give it a new key, which stops the old snippet').action(
    printing(RegenerateEmbedKeyDocument),
  );
  on('revoke', 'stop it on every site, for good').action(printing(RevokeEmbedDocument));
  on('usage', 'list its messages and its spend by day').action(
    async (name: string, _options: unknown, command: Command) =>
      printListing(command, { items: (await send(EmbedUsageDocument, { name })).days, hasMore: false }, '', {
        DAY: ({ day }) => day,
        MESSAGES: ({ messages }) => String(messages),
        COST: ({ costUsd }) => formatCost(costUsd),
      }),
  );
}
