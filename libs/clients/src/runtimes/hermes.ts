import { setTimeout as sleep } from 'node:timers/promises';
import { type Block, formatDuration, type JsonObject, LIMITS, type Usage } from '@forge/domain';
import { NoAnswer } from '../network';
import { HermesApi, type HermesCapabilities, type HermesEvent, type HermesStatus } from './hermes-api';
import { HermesBlocks } from './hermes-blocks';
import {
  type Detached,
  type LinkHost,
  NEW_SESSION,
  type PreparedTurn,
  RuntimeFailure,
  type RuntimeLink,
  type RuntimeTarget,
  type TurnEnd,
  type TurnPosition,
  type TurnRequest,
  withHistory,
} from './link';

const POLL_MS = 2000;
const RECONNECT_MS = 1000;
/** For the stream to deliver the last events of a run that the status says is over. */
const DRAIN_MS = 500;
const DEFAULT_RETENTION_S = 24 * 3600;
/** The cursor of a stream that numbers no events, and so cannot be taken up again. */
const UNNUMBERED = -1;

/** Starts the id of a session whose stored transcript holds the whole conversation. */
const KEPT_SESSION = 'forge-kept-';

/** The part of a run's body that says what was said, and in which session. */
type Conversation = JsonObject & { session_id: string };

const LAST_EVENTS = ['run.completed', 'run.failed', 'run.cancelled', 'run.interrupted'];
const VANISHED: TurnEnd = {
  status: 'lost',
  reason: 'It no longer knows the run, as happens when it is restarted.',
};

/** Hermes's Runs API, in any generation. The status is the truth, and the stream adds what it can. */
export class HermesLink implements RuntimeLink, Detached {
  readonly detached: Detached = this;
  private readonly api: HermesApi;
  private readonly blocks: HermesBlocks;
  private readonly closed = new AbortController();
  private at: Omit<TurnPosition, 'blocks'> = { handle: '', cursor: null, openTools: 0 };
  private stream?: Promise<void>;
  private streaming = false;
  private lastEvent?: HermesStatus;
  private lastUpdate?: number;
  private pollAt = 0;
  private silentSince?: number;

  constructor(
    private readonly target: RuntimeTarget,
    private readonly host: LinkHost,
  ) {
    this.api = new HermesApi(target, host.signal);
    this.blocks = new HermesBlocks(host.emit, target.approvalTimeout);
  }

  async describe(): Promise<string> {
    const found = await this.api.capabilities();
    const { run_stop: stops, run_approval_response: answers } = found.features;
    const remarks = [
      `Hermes${found.model ? `, serving ${found.model}` : ''}.`,
      repeatableMs(found) > 0
        ? 'A start whose reply is lost is safely sent again.'
        : 'It keeps no idempotency keys, so a person is asked when the reply to a start is lost.',
      stops === false && 'It cannot stop a run.',
      answers === false && 'It takes no approvals.',
    ];
    return remarks.filter(Boolean).join(' ');
  }

  async prepare(request: TurnRequest): Promise<PreparedTurn> {
    const { model } = this.target;
    const { instructions } = request;
    const found = await this.api.capabilities();
    const said = loadsSessions(found) ? await this.inKeptSession(request) : withWholeHistory(request);
    const body = { ...said, ...(instructions && { instructions }), ...(model && { model }) };
    return { session: said.session_id, body, repeatableMs: repeatableMs(found) };
  }

  start(key: string, body: JsonObject): Promise<string> {
    return this.api.start(key, body);
  }

  follow({ blocks, ...at }: TurnPosition): void {
    this.at = at;
    this.blocks.restore(blocks);
    if (at.cursor !== UNNUMBERED) this.stream = this.readStream();
  }

  async poll(): Promise<void> {
    if (Date.now() < this.pollAt) return;
    const isFirst = this.lastUpdate === undefined;
    try {
      await this.look();
      // The first time too, as the worker before may have left it marked as out of reach.
      if (this.silentSince ?? isFirst) this.host.emit({ type: 'reach', reachable: true });
      this.silentSince = undefined;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      if (!this.silentSince) this.host.emit({ type: 'reach', reachable: false });
      this.silentSince ??= Date.now();
      if (Date.now() - this.silentSince < LIMITS.runtimeSilenceMs) return;
      throw new RuntimeFailure(
        `${error.message} That has lasted ${formatDuration(LIMITS.runtimeSilenceMs)}.`,
      );
    }
  }

  async answer({ id, unnamed }: Block, allow: boolean): Promise<boolean> {
    if (unnamed) {
      // A stream can stall unnoticed, and the answer would go to whatever has been asked since.
      await this.look(false).catch((error: unknown) => {
        throw error instanceof NoAnswer ? new NoAnswer(error.message, false) : error;
      });
    }
    if (!this.blocks.isOpen(id)) return false;
    const taken = await this.api.answer(this.at.handle, allow ? 'once' : 'deny', unnamed ? undefined : id);
    this.blocks.settle(id);
    return taken;
  }

  stop(handle: string): Promise<void> {
    return this.api.stop(handle);
  }

  async outcome(handle: string): Promise<{ end: TurnEnd; usage?: Usage } | undefined> {
    return outcomeOf(await this.api.status(handle));
  }

  async close(): Promise<void> {
    this.closed.abort();
    await this.stream;
  }

  /** Hermes stores a turn's input but not its `conversation_history`, so what a session lacks goes in the input. */
  private async inKeptSession({ key, input, history, session }: TurnRequest): Promise<Conversation> {
    if (session?.id.startsWith(KEPT_SESSION)) {
      if (await this.api.hasSession(session.id))
        return { session_id: session.id, input: withHistory(session.missed, input) };
      this.host.emit({ type: 'note', message: NEW_SESSION });
    }
    return { session_id: KEPT_SESSION + key, input: withHistory(history, input) };
  }

  private async look(streaming: boolean = true): Promise<void> {
    const { emit } = this.host;
    this.pollAt = Date.now() + POLL_MS;
    const status = (await this.api.status(this.at.handle)) ?? this.lastEvent;
    const outcome = outcomeOf(status);
    if (outcome) {
      if (!this.lastEvent) await Promise.race([this.stream, sleep(DRAIN_MS)]);
      if (outcome.usage) emit({ type: 'usage', usage: outcome.usage });
      if (status?.partial) emit({ type: 'note', message: 'It says that its answer is partial.' });
      emit({ type: 'end', end: outcome.end });
    } else if (status) {
      if (status.usage) emit({ type: 'usage', usage: usageOf(status.usage) });
      if (!this.streaming && status.last_event && status.updated_at !== this.lastUpdate)
        emit({ type: 'pulse', message: `Its latest event is ${status.last_event}.` });
      this.lastUpdate = status.updated_at;
      this.blocks.observe(status, streaming && this.streaming);
    }
  }

  private async readStream(): Promise<void> {
    const { signal } = this.closed;
    for (let gone = false; !gone && this.at.cursor !== UNNUMBERED;) {
      this.streaming = true;
      try {
        for await (const event of this.api.events(this.at.handle, this.at.cursor, signal))
          this.receive(event);
      } catch (error) {
        gone = error instanceof RuntimeFailure;
      }
      this.streaming = false;
      if (this.lastEvent) return;
      if (!gone) await sleep(RECONNECT_MS, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) return;
    }
    this.host.emit({ type: 'note', message: 'Its stream is gone, so Forge follows it by its status alone.' });
  }

  private receive(event: HermesEvent): void {
    const { seq } = event;
    const { cursor } = this.at;
    if (seq !== undefined && cursor !== null && seq <= cursor) return;
    this.translate(event);
    this.at.cursor = seq ?? cursor ?? (event.event === 'replay.truncated' ? null : UNNUMBERED);
    if (this.at.cursor !== null && this.at.cursor !== cursor)
      this.host.emit({ type: 'cursor', cursor: this.at.cursor });
  }

  private translate(event: HermesEvent): void {
    const { emit } = this.host;
    const { tool: name = 'tool', preview } = event;
    const note = (message: string): void => emit({ type: 'note', message });
    switch (event.event) {
      case 'message.delta':
        return emit({ type: 'text', text: event.delta ?? '' });
      case 'message.interim':
        return event.already_streamed ? undefined : emit({ type: 'text', text: `${event.text ?? ''}\n\n` });
      case 'tool.started':
        this.at.openTools += 1;
        return emit({ type: 'tool', id: name, name, args: preview ? { preview } : undefined });
      case 'tool.completed':
        // A request holds up its tool, so none outlasts the last of those.
        if (this.at.openTools === 1) this.blocks.lapse(event.timestamp);
        this.at.openTools = Math.max(0, this.at.openTools - 1);
        return emit({ type: 'result', id: name, name, failed: Boolean(event.error), text: preview ?? '' });
      case 'approval.request':
        return this.blocks.ask(event);
      case 'approval.responded':
        return this.blocks.answeredElsewhere(event.request_id ?? '');
      case 'subagent.start':
        return note(`It started a subagent${event.goal ? `: ${event.goal}` : '.'}`);
      case 'subagent.complete':
        return note(`A subagent ended${event.summary ? `: ${event.summary}` : '.'}`);
      case 'replay.truncated':
        return note('Some of its events were missed.');
    }
    if (!LAST_EVENTS.includes(event.event)) return;
    const error = typeof event.error === 'string' ? event.error : undefined;
    this.lastEvent = { ...event, error, status: event.event.slice('run.'.length) };
    this.pollAt = 0;
    this.host.wake();
  }
}

/** No capability says so, but it came with the same builds as the idempotency keys. */
function loadsSessions({ features }: HermesCapabilities): boolean {
  return features.runs_idempotency !== undefined && features.session_resources === true;
}

/** Builds up to 0.19 store a session, and load nothing from it. */
function withWholeHistory({ key, input, history, session }: TurnRequest): Conversation {
  return {
    session_id: session?.id ?? `forge-${key}`,
    input,
    ...(history.length > 0 && { conversation_history: history.map((said) => ({ ...said })) }),
  };
}

/** Keys that are held only in memory are lost in a restart, together with the run that they stood for. */
function repeatableMs({ features: { runs_idempotency: keys } }: HermesCapabilities): number {
  return keys?.supported && keys.durable !== false
    ? (keys.retention_seconds ?? DEFAULT_RETENTION_S) * 1000
    : 0;
}

function usageOf(usage: NonNullable<HermesStatus['usage']>): Usage {
  return { input: usage.input_tokens, output: usage.output_tokens };
}

function outcomeOf(status: HermesStatus | undefined): { end: TurnEnd; usage?: Usage } | undefined {
  const end = status ? endOf(status) : VANISHED;
  return end && { end, usage: status?.usage && usageOf(status.usage) };
}

function endOf({ status, output, error, turn_exit_reason: exit }: HermesStatus): TurnEnd | undefined {
  const why = error ?? exit ?? 'it gave no reason';
  switch (status) {
    case 'completed':
      return { status, text: output ?? '' };
    case 'failed':
      return { status, reason: `Its run failed: ${why}${output ? `\nIts last words: ${output}` : ''}` };
    case 'cancelled':
      return { status: 'stopped', reason: 'Its run was cancelled there.' };
    case 'interrupted':
      return { status: 'lost', reason: `Its run was interrupted: ${why}` };
  }
  return undefined;
}
