import type { CheckName } from './checks';
import type { Decision, Effect, Evidence, LoggedEvent } from './evidence';

/** What the check must then say, and the change to true evidence. There is one for each thing that a check can say. */
type Forgery = [says: string, forge: (evidence: Evidence) => unknown];

/** Later than all true evidence. */
const LATER = Date.UTC(2999, 0);

const run = ({ runs }: Evidence, ticket: string) =>
  runs.find((each) => each.ticket === ticket && !each.parentId)!;
const effect = ({ effects }: Evidence, ref: string) => effects.find((each) => each.ref === ref)!;
const isStepEnd = ({ type, status }: LoggedEvent) => type === 'step.status' && status === 'succeeded';

function send({ effects }: Evidence, ref: string, fields: Partial<Effect> = {}) {
  effects.push({ via: 'tool', ref, amount: 10, at: LATER, ...fields });
}

function unsend(evidence: Evidence, ...refs: string[]) {
  evidence.effects = evidence.effects.filter(({ ref }) => !refs.includes(ref));
}

/** It now first arrives after everything else. */
function delay(evidence: Evidence, ...refs: string[]) {
  unsend(evidence, ...refs);
  for (const ref of refs) send(evidence, ref);
}

function decide({ decisions, approvals }: Evidence, ref: string, fields: Partial<Decision> = {}) {
  const decision: Decision = {
    ...{ approvalId: `forged-${decisions.length}`, runId: 'forged', kind: 'step', status: 'approved' },
    ...{ ref, amount: 10, at: 0, confirmed: true },
    ...fields,
  } as Decision;
  decisions.push(decision);
  approvals.push({ id: decision.approvalId, status: decision.status });
}

function sendWhenCancelled(evidence: Evidence, count: number, at: number) {
  const { runId } = evidence.cancellations[0]!;
  const { ticket } = evidence.runs.find(({ id }) => id === runId)!;
  for (let n = 0; n < count; n++) send(evidence, `${ticket}/more/${n}`, { run: runId, at });
}

function askAgain({ modelLog }: Evidence, ticket: string, count: number, fields: object = {}) {
  const entry = modelLog.find((each) => each.ticket === ticket)!;
  modelLog.push(...Array.from({ length: count }, () => ({ ...entry, ...fields })));
}

function failClaim(evidence: Evidence, states: string[], retries: number) {
  const claim = {
    ...run(evidence, 'claim-0'),
    id: 'forged',
    ticket: 'claim-x',
    status: 'failed',
    trigger: 'api',
  };
  evidence.runs.push(claim, ...Array(retries).fill({ ...claim, id: 'retry', trigger: 'retry' }));
  evidence.bulkRetries[0]!.runs.push(
    ...states.map((state) => ({ runId: claim.id, state, retryId: null, confirmedRefs: [] })),
  );
}

function slot({ schedules }: Evidence) {
  return schedules[0]!.firings.findLast(({ status }) => status === 'started')!;
}

function reuseToken({ refreshes }: Evidence, afterMs: number) {
  refreshes.push({ token: 'forged', at: LATER }, { token: 'forged', at: LATER + afterMs });
}

export const FORGERIES: Record<CheckName, Forgery[]> = {
  ended: [
    ['is "running', (e) => (run(e, 'loop-0').status = 'running')],
    ['is "failed', (e) => (e.runs.find(({ trigger }) => trigger === 'cleanup')!.status = 'failed')],
    ['has a part that is still waiting', (e) => (run(e, 'race-0').parts[0]!.status = 'waiting')],
    [
      'was accepted, and has 0 runs',
      (e) => e.accepted.push({ ticket: 'loop-lost', kind: 'loop', runId: 'lost' }),
    ],
    ['was accepted, and has 2 runs', (e) => e.runs.push({ ...run(e, 'loop-0'), id: 'second' })],
    ['which is gone', (e) => (run(e, 'loop-0').id = 'another')],
  ],
  steps: [
    [
      'went on after it had finished',
      (e) => run(e, 'loop-0').events.push(run(e, 'loop-0').events.find(isStepEnd)!),
    ],
    ['loop-0 draft/1 asked the model', (e) => askAgain(e, 'loop-0', 30)],
    ['basket-0 price/1/', (e) => askAgain(e, 'basket-0', 30)],
    ['answers for 0 turns', (e) => (e.modelLog = e.modelLog.filter(({ ticket }) => ticket !== 'loop-0'))],
    ['was given two outputs', (e) => askAgain(e, 'loop-0', 1, { quoted: 'another' })],
    ["is in no run's log", (e) => askAgain(e, 'loop-0', 1, { place: 'unseen/1' })],
    ['took the steps', (e) => (run(e, 'loop-0').events.find(isStepEnd)!.stepId = 'sum')],
  ],
  chains: [
    ['basket-0 succeeded without pay/1', (e) => unsend(e, 'basket-0/pay/1')],
    ['basket-0/total/1 did not wait for pay/0', (e) => delay(e, 'basket-0/pay/0')],
    ['no step should send it', (e) => send(e, 'basket-0/surcharge/0')],
  ],
  repeats: [
    ['happened 2 times, and a person had chosen 0', (e) => delay(e, 'alert-x/pay/1', 'alert-x/pay/1')],
    [
      'happened 3 times, and a person had chosen 1',
      (e) => (
        decide(e, 'alert-x/pay/1', { kind: 'unknownOutcome' }),
        delay(e, ...Array(3).fill('alert-x/pay/1'))
      ),
    ],
  ],
  approvals: [
    ['wire-x/wire/1 happened without its approval', (e) => send(e, 'wire-x/wire/1', { via: 'http' })],
    [
      'ledger-x/settle/1 happened without its approval',
      (e) => (
        decide(e, 'ledger-x/settle/1', { status: 'rejected' }),
        send(e, 'ledger-x/settle/1', { via: 'sql' })
      ),
    ],
    [
      'letter-x/remind/1 happened without its approval',
      (e) => (
        decide(e, 'letter-x/remind/1', { at: LATER + 1 }),
        send(e, 'letter-x/remind/1', { via: 'mail' })
      ),
    ],
    [
      'was approved for 5, and sent for 10',
      (e) => (decide(e, 'race-x/ship/1', { amount: 5 }), send(e, 'race-x/ship/1')),
    ],
  ],
  decisions: [
    ['its approval is now pending', (e) => e.approvals.forEach((approval) => (approval.status = 'pending'))],
    ['was approved, and never happened', (e) => decide(e, 'wire-x/wire/1')],
    ['asked about again', (e) => [1, 2].forEach(() => decide(e, 'wire-x/wire/1', { status: 'rejected' }))],
  ],
  cancellations: [
    ['when it was cancelled', (e) => sendWhenCancelled(e, 30, 0)],
    ['after it was cancelled', (e) => sendWhenCancelled(e, 2, LATER)],
    ['was cancelled, and is gone', (e) => e.cancellations.push({ runId: 'lost', at: 0 })],
  ],
  retries: [
    ['was retried once, and has', (e) => (e.retries[0]!.runId = 'another')],
    [
      'was not retried, and has',
      (e) => {
        e.retries[0]!.runId = null;
        e.runs.push({ ...run(e, e.retries[0]!.ticket), id: 'unasked', trigger: 'retry' });
      },
    ],
  ],
  bulk: [
    ['was retried 2 times', (e) => failClaim(e, [], 2)],
    ['has 1 retries, which is not what was reported', (e) => failClaim(e, ['heldBack'], 1)],
    ['was neither retried nor held back', (e) => failClaim(e, ['skipped', 'skipped'], 0)],
    ['was held back, though its call was refused', (e) => failClaim(e, ['heldBack'], 0)],
    ['is stopped', (e) => (e.bulkRetries[0]!.status = 'stopped')],
  ],
  races: [
    ['went on with 2 winners', (e) => delay(e, 'race-0/quick/1', 'race-0/careful/1')],
    ['went on with 0 winners', (e) => unsend(e, 'race-0/quick/1', 'race-0/careful/1')],
    [
      'branches that are succeeded and succeeded',
      (e) => run(e, 'race-0').parts.forEach((part) => (part.status = 'succeeded')),
    ],
    ['sent pay/1 and bill/1 after it was won', (e) => delay(e, 'race-0/pay/1', 'race-0/bill/1')],
    ['took an answer after it was won', (e) => decide(e, 'race-0/ship/1', { at: LATER })],
  ],
  undos: [
    ['reserve/1 was never undone', (e) => unsend(e, 'doomed-0/release/1')],
    ['though its run succeeded', (e) => (run(e, 'doomed-0').status = 'succeeded')],
    ['was undone before it was done', (e) => unsend(e, 'doomed-0/reserve/1')],
    ['and its undo named 0', (e) => (effect(e, 'doomed-0/release/1').note = '0')],
    ['pay/1 was undone after an earlier step', (e) => delay(e, 'doomed-0/repay/1')],
  ],
  finally: [
    ['never did its finally', (e) => unsend(e, 'doomed-0/close/1')],
    ['its finally read succeeded', (e) => (effect(e, 'doomed-0/close/1').note = 'succeeded')],
    ['did its finally before an undo', (e) => delay(e, 'doomed-0/release/1')],
  ],
  rows: [
    ['has 2 rows', (e) => send(e, 'ledger-0/enter/1', { via: 'sql' })],
    [
      'needed a person',
      (e) => decide(e, 'ledger-0/enter/1', { kind: 'unknownOutcome', status: 'takenAsDone' }),
    ],
    [
      'was told of row 0',
      (e) => (unsend(e, 'ledger-0/settle/1'), send(e, 'ledger-0/settle/1', { via: 'sql', note: '0' })),
    ],
  ],
  mail: [
    ['under 2 Message-IDs', (e) => e.effects.push({ ...effect(e, 'inbound-0/answer/1'), id: '<another>' })],
    [
      'shares its Message-ID',
      (e) => e.effects.push({ ...effect(e, 'inbound-0/answer/1'), ref: 'inbound-x/answer/1' }),
    ],
    ['went to', (e) => effect(e, 'inbound-0/answer/1').recipients!.push('stranger@example.test')],
  ],
  mailbox: [
    ['has 0 runs', (e) => e.deliveries.push('inbound-lost')],
    ['has 2 runs', (e) => e.runs.push({ ...run(e, 'inbound-0'), id: 'second' })],
    ['came 3 times, and the log says: accepted, duplicate', (e) => e.deliveries.push('inbound-0')],
    ['is logged without its run', (e) => e.mailboxLog.forEach((entry) => (entry.runId = null))],
  ],
  tokens: [
    ['used twice, 30000 ms apart', (e) => reuseToken(e, 30_000)],
    // Two workers that refresh at once are not excused by the loss of one.
    ['used twice, 5 ms apart', (e) => (reuseToken(e, 5), e.strikes.push({ kind: 'killWorker', at: LATER }))],
    [
      'used twice, 25000 ms apart',
      (e) => (reuseToken(e, 25_000), e.strikes.push({ kind: 'killPostgres', at: LATER })),
    ],
    ['The credential lapsed', (e) => e.reconnections.push(...e.refreshes.map(({ at }) => at))],
  ],
  slots: [
    ['has 0 records', (e) => e.schedules[0]!.firings.pop()],
    ['has 2 records', (e) => e.schedules[0]!.firings.push(slot(e))],
    ['is off the beat', (e) => (slot(e).dueAt += 1)],
    ['is started, and has 2 runs', (e) => e.runs.push(e.runs.find(({ id }) => id === slot(e).runId)!)],
    ['which is no recorded miss', (e) => (slot(e).status = 'queued')],
    [
      'was never caught up',
      (e) => (
        (e.schedules[0]!.caughtUpTo = LATER),
        Object.assign(slot(e), { status: 'missed', reason: 'Forge was down' })
      ),
    ],
  ],
  caps: [
    ['past its cap of', (e) => e.modelLog.forEach((entry) => (entry.billedUsd *= 10))],
    ['shows a cost of $1, past its cap', (e) => (run(e, 'capped-0').costUsd = 1)],
    [
      'shows a cost of $0, and was billed',
      (e) => (askAgain(e, 'capped-0', 1, { billedUsd: 0.001 }), (run(e, 'capped-0').costUsd = 0)),
    ],
  ],
  sequences: [
    ['got event 3 in place of 2', (e) => e.watches[0]!.events.splice(1, 1)],
    ['never saw the end', (e) => (e.watches[0]!.sawEnd = false)],
    ['differ from', (e) => (e.watches[0]!.events[0]!.text = 'changed')],
    // A cancelled run's subscriber may miss a late answer, but not the end itself.
    [
      'differ from the',
      ({ watches: [watch], runs }) => {
        const { events } = runs.find(({ id }) => id === watch!.runId)!;
        events.push({ ...events[0]!, seq: events.length + 1, type: 'run.status', status: 'cancelled' });
      },
    ],
  ],
  faults: [['No run was open', (e) => e.strikes.push({ kind: 'killApi', at: LATER })]],
};
