import { closePlatform, isMigrated, migrate, type Platform } from '@forge/services';
import { type Stack, startStack } from '../support/stack';
import { until } from '../support/until';
import { platformOf } from './in-process';

let stack: Stack;
let platform: Platform;
let replica: Platform;
beforeAll(async () => {
  stack = await startStack({ workers: 0, apis: 0 });
  [platform, replica] = [await platformOf(stack), await platformOf(stack)];
});
afterAll(async () => {
  await Promise.all([platform, replica].filter(Boolean).map(closePlatform));
  await stack?.stop();
});

test("every entity has its table's columns, types and nullability", async () => {
  const { driver, entityMetadatas } = platform.db;
  const described = (name: string, type: string, nullable: boolean) =>
    `${name} ${type}${nullable ? '' : ' not null'}`;
  for (const { tableName, columns } of entityMetadatas) {
    const migrated = await stack.sql(
      `SELECT column_name AS name, is_nullable = 'YES' AS nullable,
         CASE data_type WHEN 'ARRAY' THEN udt_name::regtype::text ELSE data_type END AS type
       FROM information_schema.columns WHERE table_schema = current_schema AND table_name = $1`,
      [tableName],
    );
    const declared = columns
      .filter((column) => !column.isVirtualProperty)
      .map((column) =>
        described(
          column.databaseName,
          driver.normalizeType(column) + (column.isArray ? '[]' : ''),
          column.isNullable,
        ),
      );
    expect({ [tableName]: declared.sort() }).toEqual({
      [tableName]: migrated.map(({ name, type, nullable }) => described(name, type, nullable)).sort(),
    });
  }
});

test('the migrations can be undone and applied again', async () => {
  for (let left = platform.db.migrations.length; left > 0; left--) await platform.db.undoLastMigration();
  expect(await isMigrated(platform.db)).toBe(false);
  expect(await migrate(platform.db)).toHaveLength(platform.db.migrations.length);
  expect(await isMigrated(platform.db)).toBe(true);
});

test('wake-ups reach their topic in another process, coalesced, and survive a lost connection', async () => {
  const woken = { a: 0, b: 0, last: 0 };
  const stopA = replica.wakeups.listen('a', () => woken.a++);
  replica.wakeups.listen('b', () => woken.b++);
  replica.wakeups.listen('last', () => woken.last++);
  await until(() => woken.last === 1);

  for (let count = 0; count < 100; count++) platform.wakeups.notify('a');
  platform.wakeups.notify('last');
  await until(() => woken.last === 2);
  expect(woken).toEqual({ a: 3, b: 1, last: 2 });

  stopA();
  await stack.sql(
    'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
  );
  await until(() => woken.last === 3);
  platform.wakeups.notify('b');
  await until(() => woken.b === 3);
  expect(woken.a).toBe(3);
});
