import { type Command, Option } from 'commander';
import { send } from '../api/client';
import {
  PluginMembersDocument,
  RevokeTrustDocument,
  TrustDocument,
  type TrustMutation,
  UntrustedPartsDocument,
} from '../definitions/definitions.generated';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import { describeTrust } from '../definitions/plan-view';
import { examples, wholeNumber } from '../input/options';
import { note, printResult } from '../output';

interface Options {
  version?: number;
  revoke?: boolean;
}

/** Any builder can put a member in a plugin, so each one that gains trust is named. */
async function trust(name: DefinitionName, version: number | undefined): Promise<TrustMutation> {
  const plugin =
    name.kind === 'plugin'
      ? (await send(PluginMembersDocument, { name: name.name })).definition.plugin
      : undefined;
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
      'Mark a version as trusted, so that its runs may use every MCP server and secret. For admins.',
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
