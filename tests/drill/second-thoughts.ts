import { type Client, isRefusal } from './client';
import type { Cancellation, Retry } from './evidence';
import type { OpenRuns } from './open-runs';
import type { Outside } from './outside';
import type { Dice, Order } from './plan';
import { argsOfBody } from './refs';

const CANCEL = 'mutation ($id: ID!, $undo: Boolean) { cancelRun(id: $id, undo: $undo) { status } }';
const RETRY = 'mutation ($id: ID!, $confirmed: Boolean) { retryRun(id: $id, confirmed: $confirmed) { id } }';

/** Cancels standing orders and regretted bookings, and retries the first and the invoices that failed. */
export class SecondThoughts {
  readonly cancellations: Cancellation[] = [];
  readonly retries: Retry[] = [];
  /** How many runs may still be cancelled or retried. */
  open = 0;

  constructor(
    private readonly client: Client,
    private readonly dice: Dice,
    private readonly outside: Outside,
    private readonly openRuns: OpenRuns,
  ) {}

  consider(order: Order, runId: string): void {
    if (!['standing', 'regret', 'invoice'].includes(order.kind)) return;
    this.open++;
    const acting = order.kind === 'invoice' ? this.retryIfFailed(order, runId) : this.cancel(order, runId);
    this.client.background(acting.finally(() => this.open--));
  }

  /** At some moment after its first payment has arrived: during a call, or between two. */
  private async cancel({ ticket, kind }: Order, runId: string): Promise<void> {
    await this.client.wait(
      Promise.race([this.outside.arrivalOf(`${ticket}/pay/1`), this.openRuns.endOf(runId)]),
    );
    await this.client.pause(this.dice(`cancel ${ticket}`) * (kind === 'regret' ? 400 : 1000));
    await this.client.gql(CANCEL, { id: runId, undo: kind === 'regret' }).catch((error: unknown) => {
      if (!isRefusal(error) || error.code !== 'CONFLICT') throw error;
    });
    const at = Date.now();
    if ((await this.statusOf(runId)) !== 'cancelled') return;
    this.cancellations.push({ runId, at });
    if (kind === 'standing') await this.retry(ticket, runId);
  }

  private async retryIfFailed({ ticket }: Order, runId: string): Promise<void> {
    await this.client.wait(this.openRuns.endOf(runId));
    if ((await this.statusOf(runId)) === 'failed') await this.retry(ticket, runId);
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
}
