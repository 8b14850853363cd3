import { hash } from 'node:crypto';
import { type Block, parseDuration } from '@forge/domain';
import type { HermesRequest, HermesStatus } from './hermes-api';
import type { LinkHost, TurnPosition } from './link';

/** A request's event and the status that it causes are stamped a moment apart. In seconds. */
const STAMP_GAP = 0.25;
/** Hermes's default `approvals.timeout`, and that of the builds up to 0.19, which name no requests. */
const TIMEOUT = '5m';
const OLD_TIMEOUT = '1m';

/**
 * Which of a Hermes run's requests for permission still wait. Hermes does not announce that one has expired, and
 * older builds give an answer to whichever is oldest, so a stale one could approve a command that nobody has seen.
 */
export class HermesBlocks {
  private readonly known = new Map<string, Block>();
  private readonly open = new Map<string, Block>();

  constructor(
    private readonly emit: LinkHost['emit'],
    private readonly timeout: string | undefined,
  ) {}

  restore(blocks: TurnPosition['blocks']): void {
    for (const { block, open } of blocks) {
      this.known.set(block.id, block);
      if (open) this.open.set(block.id, block);
    }
  }

  isOpen(id: string): boolean {
    return this.open.has(id);
  }

  ask({ request_id: name, command, description, timestamp = 0 }: HermesRequest, standing = false): void {
    const id = name ?? `${timestamp} ${hash('sha256', command ?? '')}`;
    const known = this.known.get(id);
    if (known) {
      if (standing && this.open.has(id)) this.emit({ type: 'block', block: known, standing });
      return;
    }
    const block: Block = {
      id,
      action: 'command',
      subject: command,
      reason: description,
      waitMs: parseDuration(this.timeout ?? (name === undefined ? OLD_TIMEOUT : TIMEOUT)),
      askedAt: timestamp,
    };
    if (name === undefined) {
      const earlier = [...this.open.values()];
      block.unnamed = true;
      block.rivals = earlier.flatMap(({ rivals = [], subject }) => [
        ...rivals,
        subject ?? '(an unknown command)',
      ]);
      this.lapse(Infinity, 'replaced');
    }
    this.known.set(id, block);
    this.open.set(id, block);
    this.emit({ type: 'block', block });
  }

  /** `streaming`: every request comes as an event, so one that the status does not show need not be guessed at. */
  observe(
    { status, approval, updated_at: at = 0, last_event: last }: HermesStatus,
    streaming: boolean,
  ): void {
    const waiting = status === 'waiting_for_approval';
    if (waiting && approval) return this.ask(approval, true);
    if (streaming) return;
    const latest = [...this.known.values()].at(-1);
    const gap = latest?.subject === undefined ? 0 : STAMP_GAP;
    if (latest && (!latest.unnamed || at <= (latest.askedAt ?? 0) + gap)) return;
    this.lapse();
    if (waiting && (last ?? 'approval.request') === 'approval.request') this.ask({ timestamp: at });
  }

  /** Forge has answered it. */
  settle(id: string): void {
    this.open.delete(id);
  }

  answeredElsewhere(id: string): void {
    if (this.open.delete(id)) this.emit({ type: 'unblocked', id, how: 'answered' });
  }

  /** None that was asked by then is waiting any more. A replayed event says nothing of a later request. */
  lapse(by: number = Infinity, how?: 'replaced'): void {
    for (const { id, askedAt = 0 } of this.open.values())
      if (askedAt <= by && this.open.delete(id)) this.emit({ type: 'unblocked', id, how });
  }
}
