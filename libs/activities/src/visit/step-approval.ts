import {
  type ApprovalCard,
  approvalOf,
  argsIn,
  computesPeople,
  fillPeople,
  distinctFiles,
  type FileValue,
  fillText,
  formDefaults,
  isFileValue,
  type JsonObject,
  type Preview,
  type Scope,
  summarize,
  toText,
  type WaitVerdict,
} from '@forge/domain';
import { Approval } from '@forge/services';
import {
  applyDeadlines,
  deciderOf,
  findRows,
  raiseApproval,
  readItemInputs,
  readItemStates,
  requireKnown,
  type RunTransaction,
  updateVisit,
  waitFor,
} from '@forge/services/journal';
import { Rejection } from '../failures';
import { recordedVisitOf } from '../work/record';
import { refusalOf } from '../work/refusal';
import { scopeOf } from '../work/scope';
import { type Granted, handlerOf } from '../work/step-handler';
import type { Work } from '../work/work';
import { recordedDecision } from './recorded';

const PREVIEW_BYTES = 256 * 1024;

/** Asks the step's own question, if it has one. Throws a Rejection when the answer is no. */
export async function passApproval(
  work: Work,
  input: Preview,
  fansOut: boolean,
): Promise<Granted | WaitVerdict | undefined> {
  const options = approvalOf(work.step);
  if (!options) return undefined;
  if (work.plan.policy.follows) {
    // Nobody reads the message, but a version that cannot fill it in must fail.
    if (options.message !== undefined) fillMessage(options.message, await scopeOf(work));
    if (computesPeople(options) && (await recordedVisitOf(work))?.decision)
      fillPeople(options, await scopeOf(work));
    return recordedDecision(work, options, input);
  }
  const { runId, visit, item } = work.ref;
  const where = { runId, visit, item, kind: 'step' } as const;

  if ((await findRows(work.db, Approval, where)).length === 0) {
    const said = options.message === undefined ? {} : fillMessage(options.message, await scopeOf(work));
    const schema = await handlerOf(work.step).argsSchema?.(work, work.step);
    const { computed, ...people } = computesPeople(options) ? fillPeople(options, await scopeOf(work)) : {};
    return work.commit(async (tx) => {
      // A rehearsal asks nobody, so its cases may name people who are made up.
      if (computed && !work.plan.policy.script) await requireKnown(tx, computed);
      const card = { ...said, ...(fansOut ? await itemsCard(tx, work) : { previews: [input] }) };
      const editable = fansOut ? {} : { args: argsIn(input), argsSchema: schema };
      const form = options.form && { form: options.form, formValues: formDefaults(options.form) };
      const question = {
        kind: 'step',
        summary: summarize(card),
        card,
        options: { ...options, ...people },
        computed: computed && people,
        ...editable,
        ...form,
      } as const;
      return waitFor(tx, await raiseApproval(tx, work.plan, work.ref, question));
    });
  }

  // A Rejection is thrown outside the transaction, which must commit the time-out that it may have applied.
  const answer = await work.commit(async (tx) => {
    const [stored] = await findRows(tx.manager, Approval, where);
    if (!stored) throw new RangeError('The approval has gone');
    const approval = await applyDeadlines(tx, stored);
    if (approval.status === 'pending') return waitFor(tx, approval);
    const { script } = work.plan.policy;
    const by = await deciderOf(tx, approval);
    const output: JsonObject = {
      by: by ?? (script ? (script.trial ? 'trial' : 'evaluation') : 'time-out'),
      comment: approval.comment ?? '',
      values: approval.formValues ?? {},
    };
    await updateVisit(tx, work.ref, { answer: output });
    if (approval.status === 'approved') return { kind: 'granted', approval, output } as const;
    return new Rejection(refusalOf(approval, by), output);
  });
  if (answer instanceof Rejection) throw answer;
  return answer;
}

/** A file, or a list of them, reads as its name, and goes on the card. */
function fillMessage(template: string, scope: Scope): Pick<ApprovalCard, 'message' | 'files'> {
  const named: FileValue[] = [];
  const message = fillText(template, scope, (value) => {
    const items = [value].flat();
    if (items.length === 0 || !items.every(isFileValue)) return toText(value);
    named.push(...items);
    return items.map(({ name }) => name).join(', ');
  });
  return named.length > 0 ? { message, files: distinctFiles(named) } : { message };
}

async function itemsCard(tx: RunTransaction, { ref }: Work): Promise<ApprovalCard> {
  const states = await readItemStates(tx.manager, ref.runId, ref.visit);
  const items = states.filter(({ status }) => status === 'queued').length;
  return { items, previews: await readItemInputs(tx, ref, PREVIEW_BYTES) };
}
