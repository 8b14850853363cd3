import { CloseCode, createClient } from 'graphql-ws';
import { useSyncExternalStore } from 'react';
import { workspaceHeaders } from './workspace';

const PING_MS = 15_000;
const PONG_WAIT_MS = 10_000;

type Connection = 'up' | 'down' | 'refused';

let connection: Connection = 'up';
let pongTimer: number | undefined;
const listeners = new Set<() => void>();

export function setConnection(next: Connection): void {
  if (next === connection) return;
  connection = next;
  for (const listener of listeners) listener();
}

function listen(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** It never reconnects by itself, as it would resend stale cursors: `follow` subscribes again instead. */
export const socket = createClient({
  url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
  connectionParams: workspaceHeaders,
  retryAttempts: 0,
  keepAlive: PING_MS,
  lazyCloseTimeout: PING_MS,
  on: {
    connected: () => setConnection('up'),
    closed(event) {
      clearTimeout(pongTimer);
      const { code } = event as { code: CloseCode | 1000 };
      if (code !== 1000) setConnection(code === CloseCode.Forbidden ? 'refused' : 'down');
    },
    // After a laptop sleeps or a phone changes network, a dead connection still looks open.
    ping(received) {
      if (!received) pongTimer = setTimeout(() => socket.terminate(), PONG_WAIT_MS);
    },
    pong(received) {
      if (received) clearTimeout(pongTimer);
    },
  },
});

export function useConnection(): Connection {
  return useSyncExternalStore(listen, () => connection);
}
