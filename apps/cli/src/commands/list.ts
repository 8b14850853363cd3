import { DEFINITION_KINDS, type DefinitionKind } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { DefinitionsDocument } from '../definitions/definitions.generated';
import { labelOf, parseKind } from '../definitions/names';
import { examples, limitOption } from '../input/options';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { styled } from '../terminal/text';

interface Options {
  search?: string;
  limit?: number;
}

export function listCommand(program: Command): void {
  program
    .command('list')
    .summary('list definitions')
    .description('List the definitions of one kind, or of every kind.')
    .argument('[kind]', DEFINITION_KINDS.join(', '), parseKind)
    .option('--search <text>', 'only those that match')
    .addOption(limitOption())
    .addHelpText('after', examples('forge list workflows', 'forge list agent --json'))
    .action(async (kind: DefinitionKind | undefined, { search, limit }: Options, command: Command) => {
      const kinds = kind && [kind];
      const listing = await collect(
        async (page) => (await send(DefinitionsDocument, { ...page, kinds, search })).definitions,
        {
          limit,
        },
      );
      listing.items.sort((a, b) => labelOf(a).localeCompare(labelOf(b), 'en'));
      printListing(
        command,
        listing,
        search ? 'Nothing matches.' : 'There are none yet. Add some with `forge apply`.',
        {
          KIND: (row) => row.kind,
          NAME: (row) => row.name,
          VERSION: (row) => String(row.version),
          TRUSTED: ({ trusted, trustedVersion }) =>
            trusted ? 'yes' : styled('yellow', trustedVersion ? `no (v${trustedVersion} is)` : 'no'),
          UPDATED: (row) => relativeTime(row.updatedAt),
          DESCRIPTION: (row) => row.description ?? row.title ?? '',
        },
      );
    });
}
