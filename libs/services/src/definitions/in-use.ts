import {
  configNamesOf,
  type Definition,
  isRunnable,
  type Namespace,
  performersOf,
  pinKey,
  skillNamesOf,
} from '@forge/domain';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { loadDocuments } from './documents';
import type { StoredDefinition } from './entities';
import { whyNotStarter } from './starters';
import { LIVE_VERSION } from './versions';
import { visibleDefinition } from './visibility';

/** A definition at the version that runs get unless they ask for another: its last trusted one, or else its latest. */
export interface InUse extends Pick<StoredDefinition, 'id' | 'kind' | 'namespace' | 'name' | 'starters'> {
  trusted: boolean;
  document: Definition;
}

async function readInUse({ db, actor }: Context, where: string, wanted: string[]): Promise<InUse[]> {
  if (wanted.length === 0) return [];
  const rows = await runSql<Omit<InUse, 'document'> & { versionId: string }>(
    db.manager,
    `SELECT d.id, d.kind, d.namespace, d.name, d.starters, v.trusted, v.id AS "versionId" FROM definitions d
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, ${LIVE_VERSION})
     WHERE ${visibleDefinition('d', actor)} AND d.deleted_at IS NULL AND ${where} = ANY($1)`,
    [wanted],
  );
  const documents = await loadDocuments(
    db.manager,
    rows.map(({ versionId }) => versionId),
  );
  return rows.flatMap(({ versionId, ...row }) => {
    const document = documents.get(versionId);
    return document ? { ...row, document } : [];
  });
}

export function listInUse(ctx: Context, namespace: Namespace): Promise<InUse[]> {
  return readInUse(ctx, 'd.namespace', [namespace]);
}

function voucherKeysOf({ document }: InUse): string[] {
  const skills = isRunnable(document) ? skillNamesOf(document).map((name) => pinKey('skill', name)) : [];
  return [...skills, ...configNamesOf(document).map((name) => pinKey('config', name))];
}

function agentKeysOf({ document }: InUse): string[] {
  return isRunnable(document) ? performersOf(document).map((name) => pinKey('runnable', name)) : [];
}

/** By the id of each agent or workflow: those of its steps' agents, and of its and their skills and configs, that nobody has trusted. */
export async function findUntrustedParts(ctx: Context, ids: string[]): Promise<Map<string, InUse[]>> {
  const byKey = async (keys: string[]): Promise<Map<string, InUse>> => {
    const rows = await readInUse(ctx, `d.namespace || '/' || d.name`, keys);
    return new Map(rows.map((row) => [pinKey(row.namespace, row.name), row]));
  };
  const owners = await readInUse(ctx, 'd.id', ids);
  const agents = await byKey(owners.flatMap(agentKeysOf));
  const vouchers = await byKey([...owners, ...agents.values()].flatMap(voucherKeysOf));
  return new Map(
    owners.map((owner) => {
      const performers = agentKeysOf(owner).flatMap((key) => agents.get(key) ?? []);
      const named = [owner, ...performers].flatMap(voucherKeysOf).flatMap((key) => vouchers.get(key) ?? []);
      const parts = [...new Set([...performers, ...named])];
      return [owner.id, parts.filter(({ id, trusted }) => !trusted && id !== owner.id)];
    }),
  );
}

/** By id, those of these agents and workflows that `runnableBy` keeps the actor from starting, with why. */
export async function findBarred(ctx: Context, ids: string[]): Promise<Map<string, string>> {
  const owners = await readInUse(ctx, 'd.id', ids);
  const agents = await readInUse(ctx, `d.namespace || '/' || d.name`, owners.flatMap(agentKeysOf));
  const byKey = new Map(agents.map((agent) => [pinKey(agent.namespace, agent.name), agent]));
  return new Map(
    owners.flatMap((owner) => {
      const involved = [owner, ...agentKeysOf(owner).flatMap((key) => byKey.get(key) ?? [])];
      const why = involved.map((each) => whyNotStarter(ctx.actor, each)).find(Boolean);
      return why ? [[owner.id, why]] : [];
    }),
  );
}
