import { type Client, isRefusal } from './client';
import type { Decision, Effect } from './evidence';
import { type Args, argsOfBody } from './outside';
import type { Dice } from './plan';

const LOOK_MS = 500;
const VERBS = { approved: 'approve', rejected: 'reject', takenAsDone: 'takeAsDone' };
const DECIDE = `mutation ($id: ID!, $decision: Decision!, $args: JSON) {
  decideApproval(id: $id, decision: $decision, args: $args) { status } }`;

interface Question {
  id: string;
  runId: string;
  kind: Decision['kind'];
  args: Args;
  /** Only a tool's arguments can be edited. */
  isRequest: boolean;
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
    private readonly effects: Effect[],
  ) {}

  async attend(): Promise<never> {
    for (;;) {
      const pending = await this.client.all('approvals', 'status: pending', 'id runId kind args previews');
      for (const { previews, ...asked } of pending.filter(({ id }) => !this.seen.has(id))) {
        const { http } = previews[0];
        const question = {
          ...asked,
          args: http ? argsOfBody(http.body) : asked.args,
          isRequest: Boolean(http),
        };
        this.seen.add(question.id);
        this.deciding++;
        this.client.background(this.decide(question).finally(() => this.deciding--));
      }
      await this.client.pause(LOOK_MS);
    }
  }

  /** Of an unknown outcome, they look in the shop first, and sometimes call again even so. */
  private choose({ kind, args: { ref } }: Question): Decision['status'] {
    const roll = this.dice(`${kind} ${ref}`);
    if (kind !== 'unknownOutcome') return roll < 0.2 ? 'rejected' : 'approved';
    if (!this.effects.some((effect) => effect.ref === ref)) return 'approved';
    // Its receiver's report ends the run, and would race with any other answer.
    if (ref.includes('/handoff/')) return 'takenAsDone';
    if (roll < 0.3) return 'approved';
    return roll < 0.85 ? 'takenAsDone' : 'rejected';
  }

  private async decide(question: Question): Promise<void> {
    const { id, runId, kind, args, isRequest } = question;
    const status = this.choose(question);
    const edits =
      status === 'approved' && kind !== 'unknownOutcome' && !isRequest && this.dice(`edit ${args.ref}`) < 0.3;
    const approved = edits ? { ...args, amount: args.amount / 2 } : args;
    const decision = { approvalId: id, runId, kind, ...approved, status, at: Date.now(), confirmed: false };
    this.decisions.push(decision);
    try {
      await this.client.gql(DECIDE, { id, decision: VERBS[status], args: edits ? approved : undefined });
      decision.confirmed = true;
    } catch (error) {
      if (!isRefusal(error) || error.code !== 'ALREADY_DECIDED') throw error;
      // An earlier try was committed and its reply lost, unless a late result has settled the question.
      decision.confirmed = error.extensions.details.status !== 'withdrawn';
    }
  }
}
