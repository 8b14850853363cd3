import { type Client, isRefusal } from './client';
import type { Cancellation, Retry, Watch } from './evidence';
import { argsOfBody } from './outside';
import type { Dice, Order } from './plan';

const LOOK_MS = 100;
const CANCEL = 'mutation ($id: ID!) { cancelRun(id: $id) { status } }';
const RETRY = 'mutation ($id: ID!, $confirmed: Boolean) { retryRun(id: $id, confirmed: $confirmed) { id } }';

/** Cancels standing orders, and retries those and the invoices that failed. */
export class SecondThoughts {
  readonly cancellations: Cancellation[] = [];
  readonly retries: Retry[] = [];
  /** How many runs may still be cancelled or retried. */
  open = 0;

  constructor(
    private readonly client: Client,
    private readonly dice: Dice,
  ) {}

  consider({ kind, ticket }: Order, watch: Watch): void {
    if (kind !== 'standing' && kind !== 'invoice') return;
    this.open++;
    const acting = kind === 'standing' ? this.cancel(ticket, watch) : this.retryIfFailed(ticket, watch);
    this.client.background(acting.finally(() => this.open--));
  }

  /** At some moment after its first payment has left: during a later one, or between two. */
  private async cancel(ticket: string, watch: Watch): Promise<void> {
    const { runId } = watch;
    await this.until(
      () => watch.sawEnd || watch.events.some(({ kind, status }) => kind === 'tool' && status === 'started'),
    );
    await this.client.pause(this.dice(`cancel ${ticket}`) * 1000);
    await this.client.gql(CANCEL, { id: runId }).catch((error: unknown) => {
      if (!isRefusal(error) || error.code !== 'CONFLICT') throw error;
    });
    const at = Date.now();
    if ((await this.statusOf(runId)) !== 'cancelled') return;
    this.cancellations.push({ runId, at });
    await this.retry(ticket, runId);
  }

  private async retryIfFailed(ticket: string, watch: Watch): Promise<void> {
    await this.until(() => watch.sawEnd);
    if ((await this.statusOf(watch.runId)) === 'failed') await this.retry(ticket, watch.runId);
  }

  /** They confirm nothing at first. Shown side effects, they sometimes go ahead. */
  private async retry(ticket: string, id: string): Promise<void> {
    const retry: Retry = { ticket, confirmedRefs: [], at: Date.now(), runId: null };
    const ask = async (confirmed: boolean) =>
      (await this.client.create(ticket, RETRY, { id, confirmed })).retryRun.id;
    this.retries.push(retry);
    try {
      retry.runId = await ask(false);
    } catch (error) {
      if (!isRefusal(error) || error.code !== 'CONFIRMATION_REQUIRED') throw error;
      if (this.dice(`retry ${ticket}`) < 0.5) return;
      const { sideEffects } = error.extensions.details;
      retry.confirmedRefs = sideEffects.map(({ args }: any) => args.ref ?? argsOfBody(args.body).ref);
      retry.runId = await ask(true);
    }
  }

  private async statusOf(id: string): Promise<string> {
    return (await this.client.gql('query ($id: ID!) { run(id: $id) { status } }', { id })).run.status;
  }

  private async until(holds: () => boolean): Promise<void> {
    while (!holds()) await this.client.pause(LOOK_MS);
  }
}
