import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@forge/domain';
import type { Logger, LogLevel } from '@slack/socket-mode';
import type { FetchFunction } from '@slack/web-api';
import { Agent } from 'undici';
import { poolFor } from '../http/agents';
import { requireReachable } from '../http/rules';
import { asOwnError, clientOptionsOf, type SlackAccess } from './api';

interface SocketListener {
  /** Slack is told that the payload arrived once this has settled. */
  onInteraction(payload: unknown): Promise<void>;
  /** Called when the cause differs from the last. */
  onTrouble(cause: string): void;
}

const RECONNECT_MS = { least: 250, most: 60_000 };

const ignore = (): void => undefined;
/** The client would print to the console. What matters reaches the listener. */
const SILENT: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => 'error' as LogLevel,
};

/** Keeps one Socket Mode connection open until the signal aborts. The client's own reconnecting gives up on a network fault. */
export async function keepSlackSocket(
  access: SlackAccess,
  listener: SocketListener,
  signal: AbortSignal,
): Promise<void> {
  for (let waitMs = RECONNECT_MS.least, lastCause = ''; !signal.aborted;) {
    try {
      await listenUntilClosed(access, listener, signal);
      [waitMs, lastCause] = [RECONNECT_MS.least, ''];
    } catch (error) {
      const cause = error ? messageOf(asOwnError(error, access)) : 'The socket closed before it was ready.';
      if (cause !== lastCause && !signal.aborted) listener.onTrouble(cause);
      [waitMs, lastCause] = [Math.min(waitMs * 4, RECONNECT_MS.most), cause];
    }
    await sleep(waitMs, undefined, { signal }).catch(ignore);
  }
}

async function listenUntilClosed(
  access: SlackAccess,
  listener: SocketListener,
  signal: AbortSignal,
): Promise<void> {
  const { SocketModeClient } = await import('@slack/socket-mode');
  const options = clientOptionsOf(access, signal);
  const dispatcher = new Agent({ factory: (origin) => poolFor(new URL(origin), {}, access.allowed) });
  const client = new SocketModeClient({
    appToken: access.token,
    autoReconnectEnabled: false,
    logger: SILENT,
    dispatcher,
    clientOptions: { ...options, fetch: checkingSocketUrl(options.fetch, access.allowed) },
  });
  client.on('interactive', ({ body, ack }: { body: unknown; ack: () => Promise<void> }) => {
    listener.onInteraction(body).finally(ack).catch(ignore);
  });
  const closed = new Promise((resolve) => client.once('disconnected', resolve));
  const close = (): void => void client.disconnect();
  signal.addEventListener('abort', close);
  try {
    await client.start();
    await closed;
  } finally {
    signal.removeEventListener('abort', close);
    await dispatcher.destroy();
  }
}

/** The socket's address comes in a reply, and a proxy would connect to it whatever it is. */
function checkingSocketUrl(fetch: FetchFunction, allowed: string[]): FetchFunction {
  return async (url, init) => {
    const reply = (await (await fetch(url, init)).json()) as { url?: string };
    if (reply.url) await requireReachable(new URL(reply.url.replace(/^ws/, 'http')), allowed);
    return Response.json(reply);
  };
}
