import type { Scene } from './scene';
import type { GqlOptions } from './stack';
import { until } from './until';

const OPERATION = `id url status whyStopped
  counts { total unchecked ready risky done heldBack skipped retriesSucceeded retriesFailed }`;

/** One bulk retry or cancellation, as the person who previewed it sees it. */
export class Bulk {
  constructor(
    private readonly s: Scene,
    readonly id: string,
    private readonly as?: GqlOptions,
  ) {}

  /** Returns once the preview is complete. */
  static async preview(s: Scene, action: string, filter: object = {}, as?: GqlOptions): Promise<Bulk> {
    const query =
      'mutation ($action: BulkAction!, $filter: RunFilter) { previewBulk(action: $action, filter: $filter) { id } }';
    const bulk = new Bulk(s, (await s.gql(query, { action, filter }, as)).previewBulk.id, as);
    await bulk.when(({ status }) => status === 'ready');
    return bulk;
  }

  async read(as = this.as) {
    return (
      await this.s.gql(`query ($id: ID!) { bulkOperation(id: $id) { ${OPERATION} } }`, { id: this.id }, as)
    ).bulkOperation;
  }

  when(holds: (operation: any) => boolean, as = this.as, timeoutMs = 60_000) {
    return until(() => this.read(as).then((operation) => holds(operation) && operation), { timeoutMs });
  }

  /** The first 100. */
  async runs(...state: string[]): Promise<any[]> {
    const query = `query ($id: ID!, $state: [BulkState!]) { bulkOperation(id: $id) {
      runs(state: $state, first: 100) { nodes { runId state reason retryId sideEffects { tool args } } } } }`;
    return (await this.s.gql(query, { id: this.id, state }, this.as)).bulkOperation.runs.nodes;
  }

  async start(terms: object = {}) {
    const query = `mutation ($id: ID!, $acceptSideEffects: Boolean, $askFirst: Boolean, $undo: Boolean, $perMinute: Int) {
      startBulk(id: $id, acceptSideEffects: $acceptSideEffects, askFirst: $askFirst, undo: $undo, perMinute: $perMinute) { ${OPERATION} } }`;
    return (await this.s.gql(query, { id: this.id, ...terms }, this.as)).startBulk;
  }

  async stop(as = this.as) {
    return (
      await this.s.gql(`mutation ($id: ID!) { stopBulk(id: $id) { ${OPERATION} } }`, { id: this.id }, as)
    ).stopBulk;
  }

  /** Starts it, and waits until it has dealt with every run. */
  async carryOut(terms: object = {}) {
    await this.start(terms);
    return this.when(({ status }) => status === 'finished');
  }
}
