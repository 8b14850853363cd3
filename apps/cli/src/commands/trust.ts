import { KIND_RULES } from '@forge/domain';
import { type Command, Option } from 'commander';
import { send } from '../api/client';
import {
  type DefinitionSummaryFragment,
  PluginMembersDocument,
  RevokeTrustDocument,
  ToTrustDocument,
  TrustDocument,
  type TrustMutation,
  UntrustedPartsDocument,
} from '../definitions/definitions.generated';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import { describeTrust, diffView } from '../definitions/plan-view';
import { PublisherDocument, PublishReviewDocument } from '../definitions/publishing.generated';
import { CliError } from '../failure';
import { confirm, hasPerson } from '../input/ask';
import { examples, wholeNumber } from '../input/options';
import { note, printResult } from '../output';

interface Options {
  version?: number;
  revoke?: boolean;
}

/** The latest version may have come after the one that the admin read, so a person is shown what others wrote. */
async function confirmOthersWork(items: DefinitionSummaryFragment[]): Promise<void> {
  const { viewer } = await send(PublisherDocument, {});
  const authors = new Set<string>();
  for (const { kind, name, version, trusted } of items) {
    if (trusted || !KIND_RULES[kind].draftable) continue;
    const [item] = (await send(PublishReviewDocument, { kind, name, version, chosen: [] })).review.items;
    if (!item || item.version.author.id === viewer?.user.id) continue;
    note(diffView(item.diff));
    authors.add(`${labelOf(item.definition)} v${version} was saved by ${item.version.author.name}.`);
  }
  if (authors.size > 0)
    await confirm(`${[...authors].join(' ')} Trust it?`, new CliError('DECLINED', 'Nothing was done.'));
}

/** Any builder can put a member in a plugin, so each one that gains trust is named. */
async function trust(name: DefinitionName, given: number | undefined): Promise<TrustMutation> {
  const latest =
    given === undefined && hasPerson() ? (await send(ToTrustDocument, name)).definition : undefined;
  const version = given ?? latest?.version;
  const plugin =
    name.kind === 'plugin'
      ? (await send(PluginMembersDocument, { name: name.name })).definition.plugin
      : undefined;
  if (latest) await confirmOthersWork([latest, ...(plugin?.members ?? [])]);
  const marked = await send(TrustDocument, { ...name, version, revision: plugin?.revision });
  for (const member of plugin?.members ?? [])
    if (!member.trusted) note(`Its member ${labelOf(member)} v${member.version} is now trusted too.`);
  for (const part of (await send(UntrustedPartsDocument, name)).definition.untrustedParts)
    note(
      `It uses ${labelOf(part)}, which is untrusted. Trust that too, or the steps that use it stay untrusted.`,
    );
  return marked;
}

export function trustCommand(program: Command): void {
  program
    .command('trust')
    .summary('mark a version as trusted')
    .description(
      'Mark a version as trusted, so that its runs may use every MCP server and secret. For admins. ' +
        'At a terminal, and without --version, it first shows the changes that someone else made, and asks.',
    )
    .addArgument(nameArgument())
    .option('--version <n>', 'the version that you reviewed (default: the latest)', wholeNumber(1))
    .addOption(new Option('--revoke', 'take the mark off every version').conflicts('version'))
    .addHelpText('after', examples('forge trust workflow/refund', 'forge trust agent/support --version 4'))
    .action(async (name: DefinitionName, { version, revoke }: Options, command: Command) => {
      const { definition } = await (revoke ? send(RevokeTrustDocument, name) : trust(name, version));
      printResult(
        command,
        [definition],
        `${labelOf(definition)} v${definition.version} is ${describeTrust(definition)}.`,
      );
    });
}
