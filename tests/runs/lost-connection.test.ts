import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { createLogger } from '@forge/host';
import { isOutage, openDatabase } from '@forge/services';
import { createDatabase } from '../support/database';

const READY = Buffer.from('Z\0\0\0\x05I');
const FIELDS = 'SFATAL\0C57P01\0Mterminating connection due to unexpected postmaster exit\0\0';
const FAREWELL = Buffer.concat([Buffer.from([0x45, 0, 0, 0, FIELDS.length + 4]), Buffer.from(FIELDS)]);

test('a connection that Postgres ends in the packet that opens it fails one query, not the process', async () => {
  const database = await createDatabase();
  const url = new URL(database.url);
  const target = { host: url.hostname, port: Number(url.port) };
  let dying = false;
  const relay = createServer((client) => {
    const [server, doomed] = [connect(target), dying];
    client.pipe(server).on('data', (chunk: Buffer) => {
      if (doomed && chunk.includes(READY)) client.end(Buffer.concat([chunk, FAREWELL]));
      else client.write(chunk);
    });
    for (const socket of [client, server]) socket.on('error', () => client.destroy());
    server.on('close', () => client.end());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  url.port = String((relay.address() as AddressInfo).port);
  const db = await openDatabase(url.href, createLogger({ logLevel: 'silent' }, 'tests'));

  dying = true;
  // The first takes the connection that is open.
  const [first, second] = await Promise.allSettled([db.query('SELECT 1'), db.query('SELECT 2')]);
  expect(first.status).toBe('fulfilled');
  expect(second.status === 'rejected' && isOutage(second.reason)).toBe(true);

  dying = false;
  const again = await Promise.all([db.query('SELECT 1 AS n'), db.query('SELECT 2 AS n')]);
  expect(again).toEqual([[{ n: 1 }], [{ n: 2 }]]);

  await db.destroy();
  relay.close();
  await database.drop();
});
