import { type Client, isRefusal } from './client';
import { CLEANUP_STEPS } from './definitions';
import type { Args, Decision } from './evidence';
import type { Outside } from './outside';
import type { Dice } from './plan';
import { argsOfPreview, kindOf, stepOf } from './refs';

const LOOK_MS = 500;
const VERBS = { approved: 'approve', rejected: 'reject', takenAsDone: 'takeAsDone' };
const DECIDE = `mutation ($id: ID!, $decision: Decision!, $args: JSON, $values: JSON) {
  decideApproval(id: $id, decision: $decision, args: $args, values: $values) { status } }`;
/** Failing a step of one of these could end its run in more ways than one, which would blunt the check of its end. */
const NEVER_FAILED = ['basket', 'race', 'doomed', 'claim'];

interface Question {
  id: string;
  runId: string;
  kind: Decision['kind'];
  args: Args;
  /** Only a tool's arguments can be edited. */
  isTool: boolean;
}

function questionOf({ id, runId, kind, message, previews: [preview] }: any): Question {
  if (!message?.startsWith('Nobody knows whether the step'))
    return { id, runId, kind, args: argsOfPreview(preview), isTool: 'tool' in preview };
  const [ref] = /[a-z]+-\w+\/[a-z]+\/\d/.exec(message)!;
  return { id, runId, kind: 'beforeUndo', args: { ref, amount: 0 }, isTool: false };
}

/** Works through the Inbox, and keeps a record of every answer. */
export class Person {
  readonly decisions: Decision[] = [];
  private readonly seen = new Set<string>();
  /** How many answers are on their way. */
  deciding = 0;

  constructor(
    private readonly client: Client,
    private readonly dice: Dice,
    private readonly outside: Outside,
  ) {}

  async attend(): Promise<never> {
    for (;;) {
      const pending = await this.client.all('approvals', 'status: pending', 'id runId kind message previews');
      for (const asked of pending.filter(({ id }) => !this.seen.has(id))) {
        this.seen.add(asked.id);
        this.deciding++;
        this.client.background(this.decide(questionOf(asked)).finally(() => this.deciding--));
      }
      await this.client.pause(LOOK_MS);
    }
  }

  /** Where an outcome is unknown, they look in the other system first, and sometimes call again even so. */
  private async choose({
    kind,
    args,
    isTool,
  }: Question): Promise<{ status: Decision['status']; args?: Args; values?: object }> {
    const { ref } = args;
    const roll = this.dice(`${kind} ${ref}`);
    if (kind === 'step' || kind === 'tool') {
      if (roll < 0.2) return { status: 'rejected' };
      const edits = isTool && this.dice(`edit ${ref}`) < 0.3;
      return { status: 'approved', args: edits ? { ...args, amount: args.amount / 2 } : undefined };
    }
    const found = await this.outside.lookUp(ref);
    if (kind === 'beforeUndo') {
      const values =
        found?.via === 'sql' ? { output: JSON.stringify({ rows: [{ id: found.id }] }) } : undefined;
      return { status: found ? 'approved' : 'rejected', values };
    }
    if (!found) return { status: 'approved' };
    // Its receiver's report ends the run, and would race with any other answer.
    if (stepOf(ref) === 'handoff') return { status: 'takenAsDone' };
    if (roll < 0.3) return { status: 'approved' };
    const mayFail = !NEVER_FAILED.includes(kindOf(ref)) && !CLEANUP_STEPS.includes(stepOf(ref));
    return { status: roll >= 0.85 && mayFail ? 'rejected' : 'takenAsDone' };
  }

  private async decide(question: Question): Promise<void> {
    const { id, runId, kind } = question;
    const { status, args, values } = await this.choose(question);
    const { ref, amount } = args ?? question.args;
    const decision = { approvalId: id, runId, kind, ref, amount, status, at: Date.now(), confirmed: false };
    this.decisions.push(decision);
    try {
      await this.client.gql(DECIDE, { id, decision: VERBS[status], args, values });
      decision.confirmed = true;
    } catch (error) {
      if (!isRefusal(error) || error.code !== 'ALREADY_DECIDED') throw error;
      // An earlier try was committed and its reply lost, unless the question has been withdrawn.
      decision.confirmed = error.extensions.details.status !== 'withdrawn';
    }
  }
}
