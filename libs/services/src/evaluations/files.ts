import { type Case, filesIn, type FileValue, ForgeError } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { DefinitionHandler } from '../definitions/handlers';
import { VALUE_OF_F } from '../files/given';
import { runSql } from '../platform/sql';
import type { RunStart } from '../runs/compose';
import { findVisibleFiles } from '../runs/files';

function idsIn(cases: Case[] = []): string[] {
  return filesIn(cases.map(({ input, vars, files }) => [input, vars, files])).map(({ file }) => file);
}

async function release(manager: EntityManager, definitionId: string, stillUsed: string[]): Promise<void> {
  const sql = 'DELETE FROM definition_files WHERE definition_id = $1 AND file_id <> ALL($2)';
  await runSql(manager, sql, [definitionId, stillUsed]);
}

/** An evaluation holds its cases' files, so they outlive the runs that they came from. It gets only those that its author can see. */
export const evaluationFiles: DefinitionHandler = {
  onWrite:
    ({ manager, ctx: { actor }, writes }) =>
    async () => {
      for (const { definition, row } of writes) {
        if (definition.kind !== 'evaluation' || !row) continue;
        const ids = idsIn(definition.cases);
        await release(manager, row.id, ids);
        // A value that a model wrote gives nothing.
        if (actor.copilot || actor.agent || ids.length === 0) continue;
        await runSql(
          manager,
          `INSERT INTO definition_files SELECT $1, id FROM files WHERE id = ANY($2) FOR KEY SHARE ON CONFLICT DO NOTHING`,
          [row.id, [...(await findVisibleFiles(manager, actor, ids)).keys()]],
        );
      }
    },
  async onDelete(manager, row) {
    if (row.kind === 'evaluation') await release(manager, row.id, []);
  },
};

/** What a case's run starts with. */
export async function startOfCase(
  manager: EntityManager,
  evaluationId: string | null,
  given: Case,
): Promise<RunStart> {
  const { input, vars, files = [] } = given;
  const ids = idsIn([given]);
  if (ids.length === 0) return { input, vars };
  const held = await runSql<FileValue>(
    manager,
    `SELECT ${VALUE_OF_F} FROM definition_files h JOIN files f ON f.id = h.file_id WHERE h.definition_id = $1 AND f.id = ANY($2)`,
    [evaluationId, ids],
  );
  const own = files.map(({ file, name }) => {
    const value = held.find((each) => each.file === file);
    if (value) return { value };
    throw new ForgeError(
      'GONE',
      `The evaluation does not have the file ${name}. Make the case again from a run.`,
    );
  });
  return { input, vars, files: own, keptFiles: held };
}
