import { ForgeError, type Json, LIMITS } from '@forge/domain';
import type { EntityTarget, ObjectLiteral } from 'typeorm';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { visibleRun } from './find';

/** An entity's columns for raw SQL, under their property names. */
export function selectColumns<T extends ObjectLiteral>(
  { db }: Context,
  entity: EntityTarget<T>,
  alias: string,
  omitted: readonly (keyof T)[],
): string {
  return db
    .getMetadata(entity)
    .columns.filter(({ propertyName }) => !omitted.includes(propertyName))
    .map(({ databaseName, propertyName, transformer }) => {
      return `${alias}.${databaseName}${transformer ? '::float8' : ''} AS "${propertyName}"`;
    })
    .join(', ');
}

/** Names a run, one of its visits or one of its calls, by as many of these as that takes. */
export interface Place {
  runId: string;
  visit?: number;
  item?: number;
  call?: number;
}

/** The places as the table `p`, numbered from 1 by `n`, without those in runs that the actor cannot see. */
export function fromPlaces({ actor }: Context): string {
  return `unnest($1::uuid[], $2::int[], $3::int[], $4::int[]) WITH ORDINALITY p(run_id, visit, item, call, n)
    JOIN runs r ON r.id = p.run_id AND ${visibleRun('r', actor)}`;
}

/** The ids of the run at a place and of its blocks and branches. */
export const WITH_PARTS = '(SELECT p.run_id UNION ALL SELECT id FROM runs WHERE owner_id = p.run_id)';

export const VISIT_AT_PLACE = '(v.run_id, v.number, v.item) = (p.run_id, p.visit, p.item)';
export const CALL_AT_PLACE = '(c.run_id, c.visit, c.item, c.number) = (p.run_id, p.visit, p.item, p.call)';

/** Runs a query over `fromPlaces` that selects `p.n`, and returns each place's rows in the places' order. */
export async function queryPlaces<T>(
  { db }: Context,
  places: readonly Place[],
  sql: string,
  more: unknown[] = [],
): Promise<T[][]> {
  const columns = (['runId', 'visit', 'item', 'call'] as const).map((key) =>
    places.map((place) => place[key]),
  );
  const found = places.map((): T[] => []);
  for (const { n, ...row } of await runSql<{ n: string }>(db.manager, sql, [...columns, ...more])) {
    found[Number(n) - 1]?.push(row as T);
  }
  return found;
}

const OF_VISIT = `JOIN run_visits v ON ${VISIT_AT_PLACE}`;
const OF_CALL = `JOIN run_calls c ON ${CALL_AT_PLACE}`;

/** Values that can be megabytes each, and so are read only when asked for. */
const CONTENT = {
  'run.vars': ['r.vars', ''],
  'run.input': ['r.input', ''],
  'run.context': ['r.context', ''],
  'run.output': ['r.output', ''],
  'visit.itemValue': ['v.item_value', OF_VISIT],
  'visit.input': ['v.input', OF_VISIT],
  'visit.output': ['v.output', OF_VISIT],
  'visit.log': ['v.log', OF_VISIT],
  'call.request': ['c.request', OF_CALL],
  'call.result': ['c.result', OF_CALL],
  'call.lateResults': ['c.late_results', OF_CALL],
} as const;

export type Content = keyof typeof CONTENT;

export async function readContent(ctx: Context, content: Content, places: readonly Place[]): Promise<Json[]> {
  const [column, join] = CONTENT[content];
  const rows = await queryPlaces<{ value: Json; fits: boolean | null }>(
    ctx,
    places,
    `SELECT n, fits, CASE WHEN fits THEN value END AS value FROM (
       SELECT p.n, ${column} AS value, sum(octet_length(${column}::text)) OVER () <= $5 AS fits
       FROM ${fromPlaces(ctx)} ${join}) sized`,
    [LIMITS.replyContentBytes],
  );
  if (rows.some(([row]) => row?.fits === false)) {
    const megabytes = LIMITS.replyContentBytes / 2 ** 20;
    throw new ForgeError(
      'TOO_LARGE',
      `These values come to more than ${megabytes} MB. Ask for a smaller page.`,
    );
  }
  return rows.map(([row]) => row?.value ?? null);
}
