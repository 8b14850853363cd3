import {
  type ApprovalOptions,
  eachCallOfUndo,
  type Pin,
  type Step,
  stepsOf,
  WHOLE_STEP,
  type WorkRef,
} from '@forge/domain';
import type { Call } from '@forge/services';
import {
  type CallKey,
  holdsVisit,
  readCalls,
  type Prepared,
  type RunPlan,
  type RunTransaction,
  type VisitState,
} from '@forge/services/journal';
import type { EntityManager } from 'typeorm';
import { type RunActivity, Superseded } from '../harness';

type Write = (tx: RunTransaction) => Promise<void> | void;

/** Looks, under the lock, whether the visit can be claimed, and gives the write that claims it. */
type LateClaim = (reader: Prepared) => Promise<Write>;

export function stepOf({ definition }: RunPlan, { stepId }: WorkRef): Step {
  const step = stepsOf(definition).find(({ id }) => id === stepId);
  if (!step) throw new RangeError(`${definition.name} has no step ${stepId}`);
  return step;
}

/** The `eachCall` approvals of the blocks and callers around a step, nearest first. Null if there are none. */
export function eachCallAround({ run, pinned }: RunPlan, { stepId }: WorkRef): ApprovalOptions[] | null {
  const all = [...eachCallOfUndo(pinned.byId(run.definitionId), stepId), ...(run.eachCall ?? [])];
  return all.length > 0 ? all : null;
}

/** One activity's hold on a visit. All of its writes go through here, and stop when the hold is lost. */
export class Work {
  readonly plan: RunPlan;
  readonly step: Step;
  readonly db: EntityManager;
  /** The last model call to have ended. Its record rides on the commit after it. */
  lastReply?: CallKey;
  private deferred: Write[] = [];
  private stored?: Call[];
  private lastCall = 0;

  constructor(
    readonly activity: RunActivity,
    readonly ref: WorkRef,
    /** As it was when the activity took hold. */
    readonly visit: VisitState,
    readonly claimedAt: Date,
    private lateClaim?: LateClaim,
  ) {
    this.plan = activity.plan;
    this.step = stepOf(activity.plan, ref);
    this.db = activity.platform.db.manager;
    if (visit.fence === 1 && ref.call === undefined) this.stored = [];
  }

  get isItem(): boolean {
    return this.ref.item !== WHOLE_STEP;
  }

  /** Of the agent that performs the step, if one does. */
  get agentId(): string | undefined {
    return this.plan.pinned.agentOf(this.plan.definition, this.step)?.definitionId;
  }

  /** A step is only as trusted as these: the agent that performs it, and its skills and configs. */
  get vouchers(): Pin[] {
    return this.plan.pinned.vouchersOf(this.plan.definition, this.step);
  }

  get trusted(): boolean {
    return this.plan.run.trusted && this.vouchers.every(({ trusted }) => trusted);
  }

  /** The visit's calls from before this activity, in order. */
  async calls(): Promise<Call[]> {
    this.stored ??= await readCalls(this.db, this.ref);
    this.lastCall = Math.max(this.lastCall, this.stored.at(-1)?.number ?? 0);
    return this.stored;
  }

  async newCallKey(): Promise<CallKey> {
    await this.calls();
    this.lastCall += 1;
    return this.callKey(this.lastCall);
  }

  callKey(number: number): CallKey {
    return { runId: this.ref.runId, visit: this.ref.visit, item: this.ref.item, number };
  }

  /** Rides along with the next commit, which saves a transaction on every step. */
  defer(write: Write): void {
    this.deferred.push(write);
  }

  discardDeferred(): void {
    this.deferred = [];
  }

  async commit<T>(write: (tx: RunTransaction) => Promise<T> | T): Promise<T> {
    const result = await this.activity.transact(
      async (tx, claim: Write | void) => {
        if (claim) await claim(tx);
        for (const deferred of this.deferred) await deferred(tx);
        return write(tx);
      },
      (reader) => this.lateClaim?.(reader) ?? this.requireHold(reader),
    );
    this.lateClaim = undefined;
    this.deferred = [];
    return result;
  }

  async flush(): Promise<void> {
    if (this.deferred.length > 0) await this.commit(() => undefined);
  }

  private async requireHold(reader: Prepared): Promise<void> {
    // The calls of one round run side by side, so each goes by its own row and none by the fence.
    const fence = this.ref.call === undefined ? this.visit.fence : undefined;
    if (!(await holdsVisit(reader, this.ref, fence))) throw new Superseded();
  }
}
