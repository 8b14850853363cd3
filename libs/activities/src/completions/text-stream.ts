import { isOutage } from '@forge/services';
import type { CallKey, RunTransaction } from '@forge/services/journal';
import type { Work } from '../work/work';

/** The first words go out quickly. A reply that is complete by then needs no commit of its own. */
const FIRST_BATCH_MS = 20;
const BATCH_MS = 80;

/** Writes a model's text to the run's log in batches, one commit at a time. */
export class TextStream {
  /** Aborts when the activity is cancelled, or a batch finds that it has lost the visit. */
  readonly signal: AbortSignal;
  private readonly lost = new AbortController();
  private unsent = '';
  private timer?: NodeJS.Timeout;
  private sending?: Promise<void>;
  private closed = false;

  constructor(
    private readonly work: Work,
    private readonly call: CallKey,
  ) {
    this.signal = AbortSignal.any([work.activity.signal, this.lost.signal]);
  }

  write(text: string): void {
    this.unsent += text;
    this.schedule();
  }

  /** What is left rides on the next commit. */
  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.sending;
    const rest = this.unsent;
    if (rest) this.work.defer((tx) => this.emit(tx, rest));
  }

  private schedule(): void {
    if (this.timer || this.closed || this.unsent === '') return;
    this.timer = setTimeout(
      () => void (this.sending = this.send()),
      this.sending ? BATCH_MS : FIRST_BATCH_MS,
    );
  }

  private async send(): Promise<void> {
    const text = this.unsent;
    this.unsent = '';
    try {
      await this.work.commit((tx) => this.emit(tx, text));
    } catch (error) {
      if (!isOutage(error)) return this.lost.abort(error);
      this.unsent = text + this.unsent;
    }
    this.timer = undefined;
    this.schedule();
  }

  private emit(tx: RunTransaction, text: string): void {
    const { runId, visit, item, number } = this.call;
    tx.emit(runId, { type: 'text', visit, item, call: number, text });
  }
}
