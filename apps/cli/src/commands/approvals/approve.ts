import { isJsonObject, type Json, type JsonObject, parseJsonText } from '@forge/domain';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Approval, decide, readApproval } from '../../approvals/approval';
import { cardView, decisionView } from '../../approvals/card';
import { applyEdits } from '../../approvals/edits';
import { fillForm, isOfForm } from '../../approvals/form';
import { decideMany } from '../../approvals/many';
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

/** Where there are both a form and a tool's arguments, a name is the form's if the form has it. */
function editsOf(
  approval: Approval,
  { set = [], args }: Options,
): { args?: JsonObject; values?: JsonObject } {
  const { form, formValues, argsSchema } = approval;
  const filled = form ? set.filter((pair) => !argsSchema || isOfForm(form, pair)) : [];
  const rest = set.filter((pair) => !filled.includes(pair));
  return {
    values: form && filled.length > 0 ? fillForm(form, formValues ?? {}, filled) : undefined,
    args: editedArgs(approval, rest, args),
  };
}

function editedArgs(
  { kind, args, argsSchema }: Approval,
  set: Pair[],
  whole?: JsonObject,
): JsonObject | undefined {
  if (set.length === 0 && !whole) return undefined;
  if (set.length > 0 && whole)
    throw badUsage('--args replaces all the arguments, so --set cannot change one too.');
  if (argsSchema) return whole ?? applyEdits(args ?? {}, argsSchema, set);
  const reason =
    kind === 'unknownOutcome'
      ? 'a call whose outcome is unknown can only be sent again as it was'
      : 'only the arguments of a single tool call can be edited';
  throw new CliError('BAD_INPUT', `This approval has nothing to edit: ${reason}. It is still pending.`);
}

/** Someone else's edit is approved only by a person who has been shown it, or who names its revision. */
async function confirmRevision(approval: Approval): Promise<void> {
  const { revision, form, formValues } = approval;
  const news = `Someone has edited the ${form ? 'values' : 'arguments'}.`;
  note([cardView(approval), '\n']);
  const message = `${news} To approve them as they are now, pass --revision ${revision}.`;
  await confirm(
    `${news} Go on with those above?`,
    new CliError('CONFIRMATION_REQUIRED', message, {
      details: { revision, args: approval.args, ...(form && { values: formValues }) },
    }),
  );
}

export function approveCommand(approvals: Command): void {
  approvals
    .command('approve')
    .description(
      'approve a step or a tool call, or add your vote to a quorum; where an outcome is unknown, call again',
    )
    .argument('<id...>', "the approval's id, or several")
    .option(
      '--set <name=value>',
      "fill in a field of its form, or change a tool call's argument (repeatable)",
      repeated(parsePair),
    )
    .option('--args <json>', 'replace all its arguments first', parseArgs)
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
        'forge approvals approve ID1 ID2 ID3',
        'forge approvals approve ID --set amount=20 --comment "Half of it"',
        `forge approvals approve ID --done --output '{"refundId": "r_81"}'`,
      ),
    )
    .action(async (ids: [string, ...string[]], options: Options, command: Command) => {
      if (ids.length > 1) {
        const single = Object.keys(options).find((name) => name !== 'comment' && name !== 'json');
        if (single) throw badUsage(`--${single} goes with one approval, not several.`);
        return decideMany(command, ids, 'approve', options.comment);
      }
      const [id] = ids;
      const output = outputOf(options);
      const seen = await readApproval(id);
      if (seen.whyNotApprove) throw new CliError('FORBIDDEN', seen.whyNotApprove);
      // Once it is closed it stays so, and the server's refusal says who decided.
      const isPending = seen.status === 'pending';
      const edits = isPending ? editsOf(seen, options) : {};
      if (isPending && seen.revision > 0 && options.revision === undefined) await confirmRevision(seen);
      const approval = await decide({
        id,
        decision: options.done ? 'takeAsDone' : 'approve',
        comment: options.comment,
        ...edits,
        output,
        revision: options.revision ?? seen.revision,
      });
      printResult(command, approval, decisionView(approval));
    });
}
