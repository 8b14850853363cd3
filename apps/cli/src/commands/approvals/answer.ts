import { LIMITS, type Preview } from '@forge/domain';
import { type Command, Option } from 'commander';
import { send } from '../../api/client';
import {
  AnswerUnknownOutcomesDocument,
  SameCauseDocument,
  type SameCauseQuery,
} from '../../approvals/approvals.generated';
import { previewView } from '../../approvals/card';
import { printDecisions } from '../../approvals/many';
import { badUsage, CliError } from '../../failure';
import { confirm } from '../../input/ask';
import { examples } from '../../input/options';
import { note, printResult } from '../../output';
import { count, relativeTime } from '../../terminal/format';
import { lines, oneLine, styled, type Text } from '../../terminal/text';

const ANSWERS = [
  { option: 'callAgain', decision: 'approve', question: 'Send them again?' },
  { option: 'done', decision: 'takeAsDone', question: 'Take them as done?' },
  { option: 'fail', decision: 'reject', question: 'Fail their steps?' },
] as const;

type Options = { like?: string; comment?: string } & Partial<
  Record<(typeof ANSWERS)[number]['option'], true>
>;

function listView({ nodes, total }: SameCauseQuery['unknownOutcomesLike']): Text {
  const [first] = nodes;
  if (!first) return 'No question with that cause is waiting for you.';
  return lines([
    `${count(total, 'call')} of ${first.source}, step ${first.stepId}. ${oneLine(first.message ?? '')}`,
    ...nodes.flatMap(({ id, runId, createdAt, previews }) => [
      styled('bold', `\n${id}, of run ${runId}, ${relativeTime(createdAt)}`),
      ...(previews as Preview[]).map(previewView),
    ]),
    total > nodes.length &&
      `\nThese are the oldest ${nodes.length}. Once they are answered, this lists the next.`,
  ]);
}

export function answerCommand(approvals: Command): void {
  approvals
    .command('answer')
    .description('give one answer to many calls whose outcome is unknown for the same cause')
    .argument('[id...]', 'the questions to answer')
    .option(
      '--like <id>',
      'list the open questions with the cause of this one; with an answer, ask and then give it',
    )
    .addOption(new Option('--call-again', 'send each call again').conflicts(['done', 'fail']))
    .addOption(new Option('--done', 'take each as done, and send nothing').conflicts('fail'))
    .option('--fail', 'fail each step')
    .option('--comment <text>', 'kept with each decision')
    .addHelpText(
      'after',
      examples(
        'forge approvals answer --like ID',
        'forge approvals answer --like ID --done',
        'forge approvals answer ID1 ID2 ID3 --call-again --comment "None of them arrived"',
      ),
    )
    .action(async (named: string[], options: Options, command: Command) => {
      const { like, comment } = options;
      const answer = ANSWERS.find(({ option }) => options[option]);
      if (named.length > 0 === (like !== undefined))
        throw badUsage('Give either the ids of the questions, or --like ID.');
      if (named.length > LIMITS.pageSize) throw badUsage(`Answer at most ${LIMITS.pageSize} at a time.`);
      let ids = named;
      if (like !== undefined) {
        const { unknownOutcomesLike: same } = await send(SameCauseDocument, {
          id: like,
          first: LIMITS.pageSize,
        });
        ids = same.nodes.map(({ id }) => id);
        if (!answer || ids.length === 0) return printResult(command, same.nodes, listView(same));
        note(listView(same));
        const message = 'Nothing was answered. With no terminal to ask at, name each id in place of --like.';
        await confirm(
          `That is ${count(ids.length, 'call')}. ${answer.question}`,
          new CliError('CONFIRMATION_REQUIRED', message, { details: { ids } }),
        );
      }
      if (!answer) throw badUsage('Say what to do: --call-again, --done or --fail.');
      const { results } = await send(AnswerUnknownOutcomesDocument, {
        ids,
        decision: answer.decision,
        comment,
      });
      printDecisions(command, results);
    });
}
