import { type Command, Option } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import {
  DiscardDraftDocument,
  DraftDocument,
  type DraftedFragment,
  DraftsDocument,
  type DraftSide,
  UpdateDraftDocument,
} from '../definitions/publishing.generated';
import { CliError, isRefusal } from '../failure';
import { examples, limitOption, wholeNumber } from '../input/options';
import { printJson, printResult, printText, wantsJson } from '../output';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';

function stateOf({ version, draft, publishRequest }: DraftedFragment): string {
  if (draft?.baseVersion !== version) return `outdated by v${version}`;
  return publishRequest ? `v${publishRequest.version} waits for an admin` : '';
}

async function list({ limit }: { limit?: number }, command: Command): Promise<void> {
  const listing = await collect(async (page) => (await send(DraftsDocument, page)).definitions, { limit });
  printListing(command, listing, 'There are no drafts. Save one with `forge apply --draft`.', {
    KIND: (row) => row.kind,
    NAME: (row) => row.name,
    DRAFT: ({ draft }) => `v${draft?.version}`,
    LIVE: ({ liveVersion }) => (liveVersion ? `v${liveVersion}` : 'none'),
    BY: ({ draft }) => draft?.author.name ?? '',
    SAVED: ({ draft }) => (draft ? relativeTime(draft.createdAt) : ''),
    STATE: stateOf,
  });
}

async function get(name: DefinitionName, _options: unknown, command: Command): Promise<void> {
  const { definition } = await send(DraftDocument, name);
  if (!definition.draft) throw new CliError('NOT_FOUND', `${labelOf(definition)} has no draft.`);
  if (wantsJson(command)) printJson(definition);
  else printText(definition.draft.yaml);
}

async function update(name: DefinitionName, { keep }: { keep?: DraftSide }, command: Command): Promise<void> {
  const { definition } = await send(UpdateDraftDocument, { ...name, keep }).catch((error: unknown) => {
    if (!isRefusal(error, 'CONFLICT') || !error.options.details?.clashes) throw error;
    throw new CliError(error.code, `${error.message} Pass --keep draft or --keep published.`, error.options);
  });
  const label = labelOf(definition);
  const text = definition.draft
    ? `The draft of ${label} is v${definition.draft.version}, and is up to date. If you keep it in a file, renew that: forge drafts get ${label}`
    : `All that the draft of ${label} had is published, so it is closed.`;
  printResult(command, definition, text);
}

async function discard(
  name: DefinitionName,
  { version }: { version?: number },
  command: Command,
): Promise<void> {
  const result = await send(DiscardDraftDocument, { ...name, version });
  printResult(
    command,
    result,
    result.discarded ? `Discarded the draft of ${labelOf(name)}.` : `${labelOf(name)} has no draft.`,
  );
}

export function draftsCommand(program: Command): void {
  const drafts = program
    .command('drafts')
    .summary('list, read, update and discard drafts')
    .description('Drafts are saved with `forge apply --draft`, and made live with `forge publish`.')
    .addHelpText(
      'after',
      examples(
        'forge drafts list',
        'forge drafts get workflow/refund > refund.yaml',
        'forge drafts update workflow/refund',
      ),
    );
  drafts.command('list').description('List the open drafts.').addOption(limitOption()).action(list);
  drafts.command('get').description('Print a draft as YAML.').addArgument(nameArgument()).action(get);
  drafts
    .command('update')
    .description('Bring into a draft what has been published since it was begun.')
    .addArgument(nameArgument())
    .addOption(
      new Option('--keep <side>', 'whose change stays where both changed the same thing').choices([
        'draft',
        'published',
      ]),
    )
    .action(update);
  drafts
    .command('discard')
    .description('Close a draft, which stays in the history. What is only a draft is deleted.')
    .addArgument(nameArgument())
    .option('--version <n>', 'refuse unless this is still the draft', wholeNumber(1))
    .action(discard);
}
