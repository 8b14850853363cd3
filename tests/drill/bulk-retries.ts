import type { Client } from './client';
import type { BulkRetry } from './evidence';
import type { OpenRuns } from './open-runs';
import { argsOfBody } from './refs';

const CLAIMS_AT_A_TIME = 4;
const LOOK_MS = 500;
const PREVIEW = 'mutation { previewBulk(action: retry, filter: { of: "claim" }) { id } }';
/** Slowly, so that faults strike while it is under way. */
const START = `mutation ($id: ID!, $accepts: Boolean) {
  startBulk(id: $id, acceptSideEffects: $accepts, perMinute: 30) { id } }`;
const READ = `query ($id: ID!) { bulkOperation(id: $id) {
  status runs(first: 200) { nodes { runId state retryId sideEffects { args } } } } }`;

/** Two people retry all the failed claims at the same moment, each from a preview of their own. */
export class BulkRetries {
  readonly operations: BulkRetry[] = [];
  /** How many claims are open, or have ended and have yet to be dealt with. */
  open = 0;
  /** No more orders will come, so it is no use waiting for a full batch. */
  isLastBatch = false;
  private ended = 0;

  constructor(
    private readonly client: Client,
    private readonly openRuns: OpenRuns,
  ) {}

  consider(runId: string): void {
    this.open++;
    void this.openRuns.endOf(runId).then(() => this.ended++);
  }

  /** Every second time, they accept the side effects that they are shown. */
  async attend(): Promise<never> {
    for (let pass = 0; ; pass++) {
      while (!this.isDue) await this.client.pause(LOOK_MS);
      const batch = this.ended;
      const previews = await Promise.all(['a', 'b'].map((who) => this.preview(`bulk ${pass} ${who}`)));
      await Promise.all(previews.map((id) => this.start(id, pass % 2 === 1)));
      this.ended -= batch;
      this.open -= batch;
    }
  }

  private get isDue(): boolean {
    return this.ended >= CLAIMS_AT_A_TIME || (this.isLastBatch && this.ended > 0 && this.ended === this.open);
  }

  private async preview(key: string): Promise<string> {
    const { id } = (await this.client.create(key, PREVIEW, {})).previewBulk;
    await this.readOnceNot('checking', id);
    return id;
  }

  private async start(id: string, accepts: boolean): Promise<void> {
    const operation: BulkRetry = { at: Date.now(), status: 'running', runs: [] };
    this.operations.push(operation);
    await this.client.gql(START, { id, accepts });
    const { status, runs } = await this.readOnceNot('running', id);
    operation.status = status;
    operation.runs = runs.nodes.map(({ sideEffects, ...run }: any) => ({
      ...run,
      confirmedRefs: accepts
        ? (sideEffects ?? []).map(({ args }: any) => args.ref ?? argsOfBody(args.body).ref)
        : [],
    }));
  }

  private async readOnceNot(status: string, id: string): Promise<any> {
    for (;;) {
      const { bulkOperation } = await this.client.gql(READ, { id });
      if (bulkOperation.status !== status) return bulkOperation;
      await this.client.pause(LOOK_MS);
    }
  }
}
