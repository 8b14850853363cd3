import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { createLogger } from '@forge/host';
import { isOutage, openDatabase } from '@forge/services';
import { createDatabase, type TestDatabase } from '../support/database';
import { startPostgresRelay } from '../support/postgres-relay';
import { startTlsFront } from '../support/tls-front';

const log = createLogger({ logLevel: 'silent' }, 'tests');
let database: TestDatabase;

beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

const READY = Buffer.from('Z\0\0\0\x05I');
const FIELDS = 'SFATAL\0C57P01\0Mterminating connection due to unexpected postmaster exit\0\0';
const FAREWELL = Buffer.concat([Buffer.from([0x45, 0, 0, 0, FIELDS.length + 4]), Buffer.from(FIELDS)]);

test('a connection that Postgres ends in the packet that opens it fails one query, not the process', async () => {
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
  const db = await openDatabase(url.href, log);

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
});

test('connections that go silent cost one statement between them, and a long statement is left alone', async () => {
  const relay = await startPostgresRelay(database.url);
  const [db, patient] = await Promise.all([
    openDatabase(relay.url, log, { databaseTimeoutMs: 1000 }),
    openDatabase(database.url, log, { databaseTimeoutMs: 1000 }),
  ]);
  const several = () => Promise.all([1, 2, 3].map(() => db.query('SELECT 1 AS n')));
  await several();

  relay.silence();
  const long = patient.query(`SELECT 'done' AS state FROM pg_sleep(2.5) -- ${'é'.repeat(2000)}`);
  const error = await db.query('SELECT 2').catch((thrown) => thrown);
  expect([isOutage(error), error.message]).toEqual([true, expect.stringContaining('gone silent')]);
  expect(await several()).toEqual(Array(3).fill([{ n: 1 }]));
  expect(await long).toEqual([{ state: 'done' }]);

  await Promise.all([db.destroy(), patient.destroy()]);
  relay.close();
});

test("a certificate from a provider's own authority is refused with advice, and the advice works", async () => {
  const front = await startTlsFront(database.url);
  // Postgres is asked in the clear whether it speaks TLS.
  const server = createServer((client) =>
    client
      .on('error', () => {})
      .once('data', () => {
        client.write('S');
        client
          .pipe(connect(Number(front.host.split(':')[1]), '127.0.0.1').on('error', () => {}))
          .pipe(client);
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const open = (search: string) =>
    openDatabase(Object.assign(new URL(database.url), { host, search }).href, log).then((db) => db.destroy());

  for (const search of ['sslmode=require', 'sslrootcert=system'])
    await expect(open(search)).rejects.toThrow(
      /self-signed certificate.*sslrootcert=FILE.*sslmode=no-verify/,
    );
  await open(`sslmode=require&sslrootcert=${front.certificate}`);
  await open('sslmode=no-verify');
  server.close();
  front.close();
});
