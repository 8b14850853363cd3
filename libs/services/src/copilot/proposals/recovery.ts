import { type BulkAction, cutText, describeFilter, type Json, pathOfBulk, toText } from '@forge/domain';
import { z } from 'zod';
import type { Decision } from '../../approvals/decide';
import { answerUnknownOutcomes, getOfOneCause } from '../../approvals/unknown-outcomes';
import { requireStartable, startBulk, termsOf } from '../../bulk/control';
import { countBulkRuns, getBulkOperation, listBulkRuns } from '../../bulk/find';
import { StoredDefinition } from '../../definitions/entities';
import { getRow } from '../../platform/rows';
import { checkRetry, describeRisk, type RetryPlan, retryRun } from '../../retries/retry';
import { getWholeRun } from '../../runs/find';
import { QUESTIONS_AT_ONCE, retryArgs, startBulkArgs } from '../../tools/recovery';
import { defineProposal, factsOf, noteIf } from './proposal';

const SHOWN_CHARS = 2000;
const RISKY_SHOWN = 50;
const VERBS: Record<BulkAction, string> = { retry: 'Retry', cancel: 'Cancel' };

const ASKS_FIRST = 'You are asked before any of those calls is sent again, and can take it as done.';

const shown = (value: Json): string => cutText(toText(value), SHOWN_CHARS);
const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
const callsOf = (effects: RetryPlan['sideEffects']): string =>
  effects.map(({ tool, args }) => `${tool} ${shown(args)}`).join('\n');

export const retryRunTool = defineProposal({
  description:
    'Proposes to retry one run that has ended, perhaps with corrected values. It reuses the steps that still stand.',
  args: z.strictObject(retryArgs),

  async propose(ctx, request) {
    const plan = await checkRetry(ctx, request);
    const { stepId, sideEffects, basis } = plan;
    const run = await getWholeRun(ctx, request.id);
    const { name } = await getRow(ctx.db.manager, StoredDefinition, { id: run.definitionId });
    const corrections: [string, Json | undefined, Json][] = [
      ...Object.entries(request.vars ?? {}).map(([key, value]): [string, Json | undefined, Json] => [
        key,
        run.vars[key],
        value,
      ]),
      ...(request.input === undefined ? [] : [['Input', run.input, request.input] as [string, Json, Json]]),
    ];
    const table = corrections.map(([label, now, proposed]) => ({
      label,
      now: now === undefined ? null : toText(now),
      proposed: toText(proposed),
    }));
    return {
      review: {
        summary: `Retry a run of ${name} from ${stepId}`,
        facts: factsOf({
          Run: run.id,
          Versions: request.currentVersion ? "Today's" : 'As the run had them',
          'Can be repeated': callsOf(sideEffects),
        }),
        ...(table.length > 0 && { table }),
        notes: [
          ...noteIf(sideEffects.length, request.askFirst ? 'neutral' : 'bad', describeRisk(plan)),
          ...noteIf(sideEffects.length && request.askFirst, 'neutral', ASKS_FIRST),
          ...plan.notes.map((text) => ({ tone: 'attention', text }) as const),
        ],
      },
      basis: `${basis}/${plan.visit}/${stepId}`,
      async carryOut(joined) {
        const { id } = await retryRun(joined, { ...request, confirmed: sideEffects.length > 0, basis });
        return { type: 'done', message: `Started a retry of ${name}`, path: `/runs/${id}` };
      },
    };
  },
});

export const startBulkTool = defineProposal({
  description: 'Proposes to do what preview_bulk_operation listed. Follow it with get_bulk_operation.',
  args: startBulkArgs,

  async propose(ctx, input) {
    const operation = await getBulkOperation(ctx, input.id);
    const { id, action, filter, currentVersion } = operation;
    requireStartable(operation);
    const { acceptsSideEffects, asksFirst, undo, perMinute } = termsOf(operation, input);
    const [{ ready, risky, skipped } = { ready: 0, risky: 0, skipped: 0 }] = await countBulkRuns(ctx, [id]);
    const { nodes } = await listBulkRuns(ctx, id, { state: ['risky'], first: RISKY_SHOWN });
    const takesRisky = acceptsSideEffects || asksFirst;
    const runs = counted(ready + (takesRisky ? risky : 0), 'run');
    const calls = callsOf(nodes.flatMap(({ sideEffects }) => sideEffects ?? []));
    const more =
      risky > nodes.length ? `\nAnd the calls of ${counted(risky - nodes.length, 'more run')}.` : '';
    return {
      review: {
        summary: `${VERBS[action]} ${runs}`,
        facts: factsOf({
          'Chosen by': describeFilter(filter),
          Versions: action === 'retry' && (currentVersion ? "Today's" : 'As each run had them'),
          Rate: perMinute !== null && `${counted(perMinute, 'run')} a minute`,
          'Cannot be done': skipped > 0 && counted(skipped, 'run'),
          [takesRisky ? 'Can be repeated' : 'Calls of the runs that are held back']: calls + more,
          'Every run is listed at': ctx.settings.publicUrl + pathOfBulk(id),
        }),
        notes: [
          ...noteIf(
            risky && acceptsSideEffects,
            'bad',
            `It can repeat calls that ${counted(risky, 'run')} already made.`,
          ),
          ...noteIf(
            risky && !takesRisky,
            'neutral',
            `It holds back ${counted(risky, 'run')} that could repeat a call.`,
          ),
          ...noteIf(risky && asksFirst, 'neutral', ASKS_FIRST),
          ...noteIf(undo, 'attention', 'The steps that have an undo are undone.'),
        ],
      },
      basis: id,
      async carryOut(joined) {
        await startBulk(joined, input);
        return { type: 'done', message: `Started to ${action} ${runs}`, path: pathOfBulk(id) };
      },
    };
  },
});

const ANSWERS = {
  callAgain: { decision: 'approve', words: 'Send again' },
  takeAsDone: { decision: 'takeAsDone', words: 'Take as done' },
  failStep: { decision: 'reject', words: 'Fail the steps of' },
} satisfies Record<string, { decision: Decision; words: string }>;

/** The person sees each call in the review, so allowing it is their own answer to each. */
export const answerUnknownOutcomesTool = defineProposal({
  description:
    'Proposes one answer to questions of one cause from list_unknown_outcomes. Only the user can know what became of the calls, so ask first.',
  args: z.strictObject({
    ids: z.array(z.string()).min(1).max(QUESTIONS_AT_ONCE),
    answer: z.enum(['callAgain', 'takeAsDone', 'failStep']),
  }),

  async propose(ctx, { ids, answer }) {
    const { decision, words } = ANSWERS[answer];
    const questions = await getOfOneCause(ctx, ids);
    const [first] = questions;
    return {
      review: {
        summary: `${words} ${counted(questions.length, 'call')} whose outcome is unknown`,
        facts: [
          { label: `Of ${first?.source}, step ${first?.stepId}`, value: first?.card.message ?? '' },
          ...questions.map(({ card, status }, index) => ({
            label: `Call ${index + 1}${status === 'pending' ? '' : ', which needs no answer any more'}`,
            value: toText((card.previews[0] ?? {}) as Json),
          })),
        ],
        notes: noteIf(answer === 'callAgain', 'bad', 'Any of these that was carried out will happen twice.'),
      },
      basis: questions.map(({ id }) => id).join(),
      async carryOut(joined) {
        const results = await answerUnknownOutcomes(joined, { ids, decision });
        const refusals = results.flatMap(({ error }) => error ?? []);
        if (refusals[0] && refusals.length === results.length) throw refusals[0];
        const answered = `Answered ${results.length - refusals.length} of ${counted(results.length, 'question')}.`;
        const message = [answered, ...new Set(refusals.map((error) => error.message))].join(' ');
        return { type: 'done', message, path: '/inbox?show=past' };
      },
    };
  },
});
