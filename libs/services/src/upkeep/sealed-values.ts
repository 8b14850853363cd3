import type { EntityManager } from 'typeorm';
import { decrypt, encrypt, type Owner } from '../platform/cipher';
import { runSql } from '../platform/sql';
import { SEALED_COLUMNS, type SealedColumn } from './keyed-data';

const BATCH = 200;

interface SealedValue extends Owner {
  source: SealedColumn;
  id: string;
  sealed: Buffer;
}

interface OpenedValue extends SealedValue {
  /** The first of the keys that opens it, and what it holds. Absent if none does. */
  opened?: { key: string; text: string };
}

/** Every encrypted value of the installation, a batch at a time and with no lock. */
export async function* openSealedValues(manager: EntityManager, keys: string[]): AsyncGenerator<OpenedValue> {
  for (const source of SEALED_COLUMNS) {
    const { table, column, id = 'id', owner } = source;
    let rows: Omit<SealedValue, 'source'>[] = [];
    do {
      const after = rows.at(-1)?.id;
      rows = await runSql(
        manager,
        `SELECT ${id}::text AS id, ${column} AS sealed, (${owner.workspaceId})::text AS "workspaceId", (${owner.name})::text AS name
         FROM ${table} t WHERE ${column} IS NOT NULL ${after ? `AND ${id} > $1` : ''} ORDER BY t.${id} LIMIT ${BATCH}`,
        after ? [after] : [],
      );
      for (const row of rows) yield { ...row, source, opened: open(row, row.sealed, keys) };
    } while (rows.length === BATCH);
  }
}

function open(owner: Owner, sealed: Buffer, keys: string[]): OpenedValue['opened'] {
  for (const key of keys) {
    const text = decrypt(key, owner, sealed);
    if (text !== undefined) return { key, text };
  }
  return undefined;
}

/** It leaves a value alone that someone has replaced since it was read. */
export async function reseal(
  manager: EntityManager,
  value: SealedValue,
  text: string,
  key: string,
): Promise<void> {
  const { table, column, id = 'id' } = value.source;
  await runSql(manager, `UPDATE ${table} SET ${column} = $3 WHERE ${id} = $1 AND ${column} = $2`, [
    value.id,
    value.sealed,
    encrypt(key, value, text),
  ]);
}

/** For a message that names those which do not open. */
export function describeValues(values: SealedValue[]): string {
  const named = values.slice(0, 5).map(({ source, name }) => `${source.table}: ${name}`);
  return named.join(', ') + (values.length > named.length ? ` and ${values.length - named.length} more` : '');
}

interface Survey {
  /** How many values each key is the first to open. */
  counts: Map<string, number>;
  unreadable: SealedValue[];
}

export async function surveySealedValues(manager: EntityManager, keys: string[]): Promise<Survey> {
  const survey: Survey = { counts: new Map(), unreadable: [] };
  for await (const { opened, ...value } of openSealedValues(manager, keys)) {
    if (opened) survey.counts.set(opened.key, (survey.counts.get(opened.key) ?? 0) + 1);
    // A retired key that is lost only ends what was handed out under it, and nobody could set it again.
    else if (value.source.table !== 'secret_keys') survey.unreadable.push(value);
  }
  return survey;
}
