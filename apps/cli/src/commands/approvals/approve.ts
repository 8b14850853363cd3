import { isJsonObject, type Json, type JsonObject, parseJsonText } from '@forge/domain';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Approval, decide, readApproval } from '../../approvals/approval';
import { cardView, decisionView } from '../../approvals/card';
import { applyEdits } from '../../approvals/edits';
import { badUsage, CliError } from '../../failure';
import { confirm } from '../../input/ask';
import { examples, type Pair, parsePair, repeated, wholeNumber } from '../../input/options';
import { note, printResult } from '../../output';

interface Options {
  set?: Pair[];
  args?: JsonObject;
  comment?: string;
  revision?: number;
  done?: boolean;
  output?: string;
}

function parseArgs(text: string): JsonObject {
  const value = parseJsonText(text);
  if (!isJsonObject(value)) throw new InvalidArgumentError('Give a JSON object.');
  return value;
}

function outputOf({ output, done }: Options): Json | undefined {
  if (output === undefined) return undefined;
  if (!done) throw badUsage('--output goes with --done.');
  const value = parseJsonText(output);
  if (value === undefined)
    throw badUsage(`--output takes JSON. Write text in double quotes: --output '"paid"'`);
  return value;
}

function editedArgs({ kind, args, argsSchema }: Approval, options: Options): JsonObject | undefined {
  if (!options.set && !options.args) return undefined;
  if (argsSchema) return options.args ?? applyEdits(args ?? {}, argsSchema, options.set ?? []);
  const reason =
    kind === 'unknownOutcome'
      ? 'a call whose outcome is unknown can only be sent again as it was'
      : 'only the arguments of a single tool call can be edited';
  throw new CliError('BAD_INPUT', `This approval has nothing to edit: ${reason}. It is still pending.`);
}

/** Someone else's edit is approved only by a person who has been shown it, or who names its revision. */
async function confirmRevision(approval: Approval): Promise<void> {
  const { revision } = approval;
  note([cardView(approval), '\n']);
  const message = `Someone has edited the arguments. To approve them as they are now, pass --revision ${revision}.`;
  await confirm(
    'Someone has edited the arguments. Go on with those above?',
    new CliError('CONFIRMATION_REQUIRED', message, { details: { revision, args: approval.args } }),
  );
}

export function approveCommand(approvals: Command): void {
  approvals
    .command('approve')
    .description('approve a step or a tool call; where an outcome is unknown, call again')
    .argument('<id>', "the approval's id")
    .option(
      '--set <name=value>',
      "change one of a tool call's arguments first (repeatable)",
      repeated(parsePair),
    )
    .addOption(
      new Option('--args <json>', 'replace all its arguments first').argParser(parseArgs).conflicts('set'),
    )
    .option('--comment <text>', 'kept with the decision')
    .option(
      '--revision <n>',
      'the revision that you saw, once someone has edited the arguments',
      wholeNumber(0),
    )
    .addOption(
      new Option('--done', 'take a call whose outcome is unknown as done, and send nothing').conflicts([
        'set',
        'args',
      ]),
    )
    .option('--output <json>', 'with --done: what the call returned')
    .addHelpText(
      'after',
      examples(
        'forge approvals approve ID',
        'forge approvals approve ID --set amount=20 --comment "Half of it"',
        `forge approvals approve ID --done --output '{"refundId": "r_81"}'`,
      ),
    )
    .action(async (id: string, options: Options, command: Command) => {
      const output = outputOf(options);
      const seen = await readApproval(id);
      if (seen.whyNotApprove) throw new CliError('FORBIDDEN', seen.whyNotApprove);
      // Once it is closed it stays so, and the server's refusal says who decided.
      const isPending = seen.status === 'pending';
      const args = isPending ? editedArgs(seen, options) : undefined;
      if (isPending && seen.revision > 0 && options.revision === undefined) await confirmRevision(seen);
      const approval = await decide({
        id,
        decision: options.done ? 'takeAsDone' : 'approve',
        comment: options.comment,
        args,
        output,
        revision: options.revision ?? seen.revision,
      });
      printResult(command, approval, decisionView(approval));
    });
}
