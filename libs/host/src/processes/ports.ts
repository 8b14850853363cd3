import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { hasCode, HostError } from '../host-error';

export const LOOPBACK = '127.0.0.1';

/** Below the range from which systems number outgoing connections, so that none takes the port during a restart. */
const QUIET_PORTS = [15_000, 32_000] as const;

/** A free loopback port: the preferred one if it still is. */
export async function freePort(preferred?: number): Promise<number> {
  for (let port = preferred ?? randomInt(...QUIET_PORTS); ; port = randomInt(...QUIET_PORTS)) {
    try {
      await listenOnce(LOOPBACK, port);
      return port;
    } catch (error) {
      if (!hasCode(error, 'EADDRINUSE')) throw error;
    }
  }
}

export async function assertCanListen({ host, port }: { host: string; port: number }): Promise<void> {
  try {
    await listenOnce(host, port);
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE')) {
      throw new HostError(
        `Port ${port} on ${host} is in use. Stop what is using it, or set FORGE_PORT to another.`,
      );
    }
    throw new HostError(
      `Cannot listen on ${host}, port ${port} (${(error as Error).message}). Check FORGE_HOST and FORGE_PORT.`,
    );
  }
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

async function listenOnce(host: string, port: number): Promise<void> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  await once(server, 'listening');
  await once(server.close(), 'close');
}
