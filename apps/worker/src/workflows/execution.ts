import { RUN_WORKFLOW, type RunInput, type WaitVerdict, WAKE_SIGNAL } from '@forge/domain/flow';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  CancellationScope,
  ChildWorkflowCancellationType,
  condition,
  defineSignal,
  executeChild,
  ParentClosePolicy,
  setHandler,
  workflowInfo,
  WorkflowIdReusePolicy,
} from '@temporalio/workflow';
import { askForWake, haltRun } from './activities';

/** Past this, work pauses even though children are open, to stay clear of Temporal's 51,200 events. */
const CROWDED_HISTORY = 25_000;

/** What the branches of one workflow execution share: wake-ups, open children and the history. */
export class Execution {
  // Not carried into the next execution, which looks at Postgres before it waits.
  private readonly woken = new Set<string>();
  private openChildren = 0;
  private full = false;
  /** How many wake-ups there have been. */
  wakeups = 0;

  constructor() {
    setHandler(defineSignal<[unknown]>(WAKE_SIGNAL), (key) => {
      this.wakeups += 1;
      if (typeof key === 'string') this.woken.add(key);
    });
  }

  /** Once true, every branch pauses at its next chance, so that the run can continue as new. */
  get mustPause(): boolean {
    const { continueAsNewSuggested, historyLength } = workflowInfo();
    // A child can wait for days, and would hold up the branches that paused for it.
    this.full ||= continueAsNewSuggested && (this.openChildren === 0 || historyLength > CROWDED_HISTORY);
    return this.full;
  }

  async wait({ key, forMs }: Omit<WaitVerdict, 'kind'>, interrupted: () => boolean): Promise<void> {
    const over = (): boolean => (key !== undefined && this.woken.has(key)) || interrupted();
    if (forMs === undefined) await condition(over);
    else await condition(over, Math.max(1, Math.ceil(forMs)));
    if (key !== undefined) this.woken.delete(key);
  }

  /**
   * For the child of an item. A long `each` must continue as new while one of them waits for days, so this also resolves
   * when it is time to pause. The child goes on by itself, and the next execution finds it here again.
   */
  async runLooseChild(input: RunInput): Promise<void> {
    let ended = false;
    const child = this.runChild(input, true).finally(() => (ended = true));
    await Promise.race([child, condition(() => ended || this.mustPause)]);
  }

  /** Resolves once the child's workflow has closed. How its run stands is in Postgres. */
  async runChild(input: RunInput, loose = false): Promise<void> {
    const scope = CancellationScope.current();
    if (!loose) this.openChildren += 1;
    try {
      await executeChild(RUN_WORKFLOW, {
        workflowId: input.runId,
        args: [input],
        workflowIdReusePolicy: WorkflowIdReusePolicy.ALLOW_DUPLICATE,
        parentClosePolicy: loose ? ParentClosePolicy.ABANDON : ParentClosePolicy.REQUEST_CANCEL,
        cancellationType: ChildWorkflowCancellationType.TRY_CANCEL,
      });
    } catch (error) {
      if (scope.consideredCancelled) throw error;
      if (loose && error instanceof WorkflowExecutionAlreadyStartedError) await this.awaitEnd(input.runId);
      else await this.reportLost(input.runId);
    } finally {
      if (!loose) this.openChildren -= 1;
    }
  }

  /** If its run is still open, the next `advance` hands it back to be resumed. */
  private async reportLost(runId: string): Promise<void> {
    const verdict = await haltRun(runId, 'lost');
    if (verdict?.kind === 'wait') await this.wait(verdict, () => false);
  }

  /** For a child that an earlier execution started, of whose end Temporal tells this one nothing. */
  private async awaitEnd(runId: string): Promise<void> {
    const verdict = await askForWake(runId);
    if (verdict.kind === 'wait') await this.wait(verdict, () => this.mustPause);
  }
}
