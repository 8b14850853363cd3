import { type Command, Option } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import { describeTrust } from '../definitions/plan-view';
import { type DefinitionSummary, SUMMARY_FIELDS } from '../definitions/summary';
import { examples, wholeNumber } from '../input/options';
import { printResult } from '../output';

interface Options {
  version?: number;
  revoke?: boolean;
}

const TRUST = operation<{ definition: DefinitionSummary }, DefinitionName & { version?: number }>(`
  mutation ($kind: DefinitionKind, $name: String!, $version: Int) {
    definition: trustDefinition(kind: $kind, name: $name, version: $version) { ${SUMMARY_FIELDS} }
  }`);

const REVOKE = operation<{ definition: DefinitionSummary }, DefinitionName>(`
  mutation ($kind: DefinitionKind, $name: String!) {
    definition: revokeTrust(kind: $kind, name: $name) { ${SUMMARY_FIELDS} }
  }`);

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
      const { definition } = await (revoke ? send(REVOKE, name) : send(TRUST, { ...name, version }));
      printResult(
        command,
        [definition],
        `${labelOf(definition)} v${definition.version} is ${describeTrust(definition)}.`,
      );
    });
}
