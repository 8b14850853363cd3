import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface PostgresRelay {
  /** The same database, by way of the relay. */
  url: string;
  /** As in a failover: the connections that are open stay so and carry nothing more, while new ones work. */
  silence(): void;
  /** As when Postgres is down: every connection is closed, until the returned function is called. */
  cut(): () => void;
  close(): void;
}

export async function startPostgresRelay(databaseUrl: string): Promise<PostgresRelay> {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  const [live, silent] = [new Set<Socket>(), new Set<Socket>()];
  let isCut = false;
  const relay = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    if (isCut) return void client.resetAndDestroy();
    const server = connect(target);
    for (const [from, to] of [
      [client, server],
      [server, client],
    ] as const) {
      live.add(from);
      from.on('error', () => {}).on('close', () => live.delete(from) && to.destroySoon());
      from.pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  url.port = String((relay.address() as AddressInfo).port);
  return {
    url: url.href,
    silence() {
      for (const socket of live) silent.add(socket.unpipe().resume());
      live.clear();
    },
    cut() {
      isCut = true;
      for (const socket of live) socket.destroy();
      return () => void (isCut = false);
    },
    close() {
      relay.close();
      for (const socket of [...live, ...silent]) socket.destroy();
    },
  };
}
