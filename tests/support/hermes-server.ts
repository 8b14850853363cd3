import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { HttpHandler, Received, Reply } from './http-server';
import { until } from './until';

/**
 * A is 0.19, which tests/real/hermes.real.ts runs: it keeps no idempotency keys, names no requests and loads no session.
 * B does all three, and C also numbers and replays its events.
 */
export type Generation = 'A' | 'B' | 'C';

export const HERMES_KEY = 'the-key-of-the-gateway';

const now = () => Date.now() / 1000;
const refuse = (status: number, code: string, headers?: Record<string, string>): Reply => ({
  status,
  headers,
  body: { error: { message: code.replaceAll('_', ' '), code } },
});

/** One run of the gateway. A test plays its agent. */
class HermesRun {
  readonly id = `run_${randomUUID().replaceAll('-', '')}`;
  /** The choices that reached a waiting request. */
  readonly answers: string[] = [];
  stops = 0;
  state: Record<string, unknown> = { status: 'running', updated_at: now() };
  private readonly events: object[] = [];
  private readonly readers = new Set<ServerResponse>();
  private waiting: { id: string; resolve: (choice: string) => void }[] = [];
  private streamGone = false;
  /** How far its clock is ahead, in hundredths of a second. No two events share a time. */
  private clock = 0;

  constructor(
    private readonly generation: Generation,
    readonly body: any,
    /** What its model is told of the earlier messages. */
    readonly history: object[],
    readonly key?: string,
  ) {}

  get isLive(): boolean {
    return ['running', 'waiting_for_approval'].includes(this.state.status as string);
  }

  emit(event: string, fields: object = {}, state: object = {}): object {
    const frame = {
      event,
      run_id: this.id,
      timestamp: now() + this.clock++ / 100,
      ...fields,
      ...(this.generation === 'C' && { seq: this.events.length }),
    };
    this.events.push(frame);
    this.state = { ...this.state, ...state, updated_at: frame.timestamp, last_event: event };
    for (const reader of this.readers) reader.write(`data: ${JSON.stringify(frame)}\n\n`);
    return frame;
  }

  say = (delta: string) => this.emit('message.delta', { delta });

  /** Resolves with the choice. */
  ask(command: string): Promise<string> {
    const id = randomUUID();
    const named = this.generation !== 'A' && { request_id: id };
    this.emit('tool.started', { tool: 'terminal', preview: command });
    const approval = this.emit(
      'approval.request',
      { command, description: 'It is dangerous', ...named },
      { status: 'waiting_for_approval' },
    );
    if (named) this.state.approval = approval;
    return new Promise((resolve) => this.waiting.push({ id, resolve }));
  }

  /** As the real one does it: with no event, and no change of status. */
  expireRequests(): void {
    this.waiting = [];
  }

  end(status: string, fields: object = {}): void {
    this.emit(`run.${status}`, fields, { status, ...fields });
    this.waiting = [];
    for (const reader of this.readers) reader.end(': stream closed\n\n');
  }

  complete = (output: string) =>
    this.end('completed', { output, usage: { input_tokens: 70, output_tokens: 30, total_tokens: 100 } });

  attached = () => until(() => this.readers.size > 0);

  /** Its readers hear no more, and are not told. Meanwhile a minute passes. */
  stall(): void {
    for (const reader of this.readers) reader.cork();
    this.clock += 6000;
  }

  dropStream(): void {
    for (const reader of this.readers) reader.destroy();
    this.readers.clear();
  }

  stream({ headers }: Received, response: ServerResponse): Reply | void {
    if (this.streamGone) return refuse(404, 'run_not_found');
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (this.generation === 'C') response.write(': open\n\n');
    for (const frame of this.events.slice(Number(headers['last-event-id'] ?? -1) + 1))
      response.write(`data: ${JSON.stringify(frame)}\n\n`);
    if (!this.isLive) return void response.end();
    this.readers.add(response);
    response.on('close', () => {
      this.readers.delete(response);
      this.streamGone = this.generation !== 'C';
    });
  }

  answer({ choice, request_id: named }: any): Reply {
    const request = this.waiting.find(({ id }) => this.generation === 'A' || !named || id === named);
    if (!request) return refuse(409, this.isLive ? 'approval_not_pending' : 'approval_not_active');
    this.waiting = this.waiting.filter((each) => each !== request);
    this.answers.push(choice);
    this.emit(
      'approval.responded',
      { choice, resolved: 1, request_id: named },
      { status: 'running', approval: undefined },
    );
    this.emit('tool.completed', { tool: 'terminal', duration: 0.1, error: choice === 'deny' });
    request.resolve(choice);
    return { body: { run_id: this.id, choice, resolved: 1 } };
  }

  stop(): Reply {
    this.stops++;
    if (!this.isLive) return this.generation === 'A' ? refuse(404, 'run_not_found') : { body: this.state };
    this.end('cancelled');
    return { body: { run_id: this.id, status: 'stopping' } };
  }
}

/** Stands in for a Hermes gateway's Runs API. Pass `handle` to `world.api`. */
export class Hermes {
  /** Every run that it has ever started. */
  readonly runs: HermesRun[] = [];
  /** At its cap of concurrent runs. */
  full = false;
  refusals = 0;
  /** Called once a start has been carried out. If it returns true, or never, the reply does not arrive. */
  losesReply?: () => boolean | Promise<boolean>;
  onRun?: (run: HermesRun) => unknown;
  /** The inputs of each session. A `conversation_history` is not stored. */
  readonly sessions = new Map<string, object[]>();
  private readonly known = new Map<string, HermesRun>();

  constructor(private readonly generation: Generation) {}

  run = (index = 0): Promise<HermesRun> => until(() => this.runs[index]);

  restart(): void {
    for (const run of this.known.values()) {
      run.dropStream();
      if (!run.key) this.known.delete(run.id);
      else if (run.isLive)
        run.state = { status: 'interrupted', error: 'The gateway restarted', updated_at: now() };
    }
  }

  handle: HttpHandler = (request, response) => {
    if (request.headers.authorization !== `Bearer ${HERMES_KEY}`) return refuse(401, 'gateway_auth_failed');
    const [, , resource, id, action] = request.path.split('/');
    if (resource === 'capabilities') {
      const keys = this.generation !== 'A' && {
        runs_idempotency: { supported: true, durable: true, retention_seconds: 86400 },
      };
      return {
        body: {
          model: 'hermes-agent',
          features: {
            run_submission: true,
            run_stop: true,
            run_approval_response: true,
            session_resources: true,
            ...keys,
          },
        },
      };
    }
    if (resource === 'sessions')
      return this.sessions.has(id!) ? { body: { session: { id } } } : refuse(404, 'session_not_found');
    if (!id) return this.start(request, response);
    const run = this.known.get(id);
    if (!run) return refuse(404, 'run_not_found');
    if (action === 'events') return run.stream(request, response);
    if (action === 'approval') return run.answer(request.json);
    return action === 'stop' ? run.stop() : { body: { object: 'hermes.run', run_id: id, ...run.state } };
  };

  private async start({ headers, json }: Received, response: ServerResponse): Promise<Reply | void> {
    const key = this.generation === 'A' ? undefined : (headers['idempotency-key'] as string | undefined);
    const first = this.runs.find((run) => key && run.key === key);
    if (first && JSON.stringify(first.body) !== JSON.stringify(json))
      return refuse(409, 'idempotency_key_conflict');
    if (first) return { status: 202, body: { run_id: first.id, status: first.state.status, replayed: true } };
    if (this.full) {
      this.refusals++;
      return refuse(429, 'rate_limit_exceeded', this.generation === 'A' ? {} : { 'retry-after': '1' });
    }
    const stored = this.sessions.get(json.session_id) ?? [];
    this.sessions.set(json.session_id, [...stored, { role: 'user', content: json.input }]);
    const history = json.conversation_history ?? (this.generation === 'A' ? [] : stored);
    const run = new HermesRun(this.generation, json, history, key);
    this.runs.push(run);
    this.known.set(run.id, run);
    void this.onRun?.(run);
    if (await this.losesReply?.()) return void response.destroy();
    return { status: 202, body: { run_id: run.id, status: 'started' } };
  }
}
