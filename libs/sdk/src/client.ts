import { randomUUID } from 'node:crypto';
import type { FileValue, Json, JsonObject } from '@forge/domain/wire';
import { Connection } from './connection';
import { ForgeClientError } from './error';
import {
  CancelDocument,
  DecideDocument,
  EndDocument,
  FilesDocument,
  LogDocument,
  RunDocument,
  SignalDocument,
  StartDocument,
} from './operations.generated';
import { pendingApprovals } from './pending';
import { pauses, readLog } from './polling';
import { download, upload } from './requests';
import type {
  Approval,
  CallOptions,
  CancelOptions,
  ClientOptions,
  DecideOptions,
  Decision,
  EventReceipt,
  FollowOptions,
  Run,
  RunEvent,
  RunFile,
  SignalOptions,
  StartOptions,
} from './types';

/** Starts, follows and answers runs. A call whose reply is lost is sent again, and still takes effect only once. */
export class ForgeClient {
  // With `#`, so that logging a client does not show its key.
  readonly #connection: Connection;

  constructor(options: ClientOptions = {}) {
    this.#connection = new Connection(options);
  }

  /** Starts an agent or a workflow, and returns as soon as Forge has accepted the run. */
  async start(name: string, { signal, files, idempotencyKey, ...rest }: StartOptions = {}): Promise<Run> {
    const fileIds = files?.map(({ file }) => file);
    const { run } = await withKey(idempotencyKey, (key) =>
      this.#connection.send(StartDocument, { ...rest, name, fileIds, idempotencyKey: key }, { signal }),
    );
    return run;
  }

  /** The run as it is now. */
  async get(runId: string, { signal }: CallOptions = {}): Promise<Run> {
    return (await this.#connection.send(RunDocument, { id: runId }, { signal })).run;
  }

  /** Each of the run's events, once and in order, until it has ended. */
  async *follow(runId: string, { after, signal }: FollowOptions = {}): AsyncGenerator<RunEvent, void> {
    const ask = this.#connection.patiently(signal);
    const batches = readLog(async (cursor) => (await ask(LogDocument, { id: runId, after: cursor })).runLog, {
      after: after?.toString(),
      signal,
    });
    for await (const { events } of batches) {
      for (const event of events) {
        signal?.throwIfAborted();
        yield event;
      }
    }
  }

  /** The run, once it has ended in any way. */
  async wait(runId: string, { signal }: CallOptions = {}): Promise<Run> {
    const ask = this.#connection.patiently(signal);
    const pause = pauses(signal);
    while (!(await ask(EndDocument, { id: runId })).run.endedAt) await pause();
    return (await ask(RunDocument, { id: runId })).run;
  }

  /** Waits for the run's output, and throws RUN_NOT_SUCCEEDED if it ends in any other way. `Output` is not checked. */
  async output<Output = Json>(runId: string, options: CallOptions = {}): Promise<Output> {
    const { name, status, output, error } = await this.wait(runId, options);
    if (status === 'succeeded') return output as Output;
    const message = `The run of ${name} ended as ${status}. ${error?.message ?? ''}`.trim();
    const details = { runId, status, errorCode: error?.code ?? null };
    throw new ForgeClientError('RUN_NOT_SUCCEEDED', message, { details });
  }

  /** Sends an event that the run waits for, or will. */
  async signal(runId: string, event: string, options: SignalOptions = {}): Promise<EventReceipt> {
    const { data, signal } = options;
    const { receipt } = await withKey(options.idempotencyKey, (idempotencyKey) =>
      this.#connection.send(SignalDocument, { id: runId, event, data, idempotencyKey }, { signal }),
    );
    return receipt;
  }

  /** Each question that the run, or a run under it, asks, until it has ended. One that is edited comes again. */
  approvals(runId: string, { signal }: CallOptions = {}): AsyncGenerator<Approval, void> {
    return pendingApprovals(this.#connection.patiently(signal), runId, signal);
  }

  /** Approves only what you saw: after someone else's edit, it throws CONFLICT. An id stands for what was first asked. */
  async decide(
    approval: string | Pick<Approval, 'id' | 'revision'>,
    decision: Decision,
    { signal, ...answer }: DecideOptions = {},
  ): Promise<Approval> {
    const { id, revision } = typeof approval === 'string' ? { id: approval, revision: 0 } : approval;
    const variables = { ...answer, id, revision, decision };
    return (await this.#connection.send(DecideDocument, variables, { signal })).approval;
  }

  async cancel(runId: string, { undo, signal }: CancelOptions = {}): Promise<Run> {
    return (await this.#connection.send(CancelDocument, { id: runId, undo }, { signal })).run;
  }

  /** Stores a file, for `start` to give to a run. */
  upload(name: string, bytes: Uint8Array, { signal }: CallOptions = {}): Promise<FileValue> {
    return this.#connection.attempt((target) => upload(target, name, bytes, signal), { signal });
  }

  /** The files of the run and of those under it, oldest first. */
  async files(runId: string, { signal }: CallOptions = {}): Promise<RunFile[]> {
    return (await this.#connection.send(FilesDocument, { id: runId }, { signal })).run.files;
  }

  download(fileId: string, { signal }: CallOptions = {}): Promise<Uint8Array> {
    const path = `/files/${encodeURIComponent(fileId)}`;
    return this.#connection.attempt((target) => download(target, path, signal), { signal });
  }

  /** Any other operation of the API. A mutation that may have been carried out is not sent again. `Data` is not checked. */
  graphql<Data = JsonObject>(
    query: string,
    variables: object = {},
    { signal }: CallOptions = {},
  ): Promise<Data> {
    return this.#connection.send<Data, object>(query, variables, { signal, isRepeatable: false });
  }
}

/** An error that leaves the outcome open carries the key, with which the caller can safely ask again later. */
async function withKey<T>(given: string | undefined, send: (key: string) => Promise<T>): Promise<T> {
  // An empty key would name nothing, and a repeat would be a second run or event.
  if (given?.trim() === '') throw new ForgeClientError('BAD_INPUT', '`idempotencyKey` must not be empty.');
  const idempotencyKey = given ?? randomUUID();
  try {
    return await send(idempotencyKey);
  } catch (error) {
    if (!(error instanceof ForgeClientError && error.mayBeDone)) throw error;
    const details = { ...error.details, idempotencyKey };
    throw new ForgeClientError(error.code, error.message, { details, mayBeDone: true });
  }
}
