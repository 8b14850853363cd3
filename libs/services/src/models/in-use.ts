import { type Definition, ForgeError, modelsUsedAs, type Problem } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { keyOf, nameOf } from '../definitions/catalogue';
import { errorAt } from '../definitions/checks';
import type { StoredDefinition } from '../definitions/entities';
import type { DefinitionHandler, Planning } from '../definitions/handlers';
import { describeUsers, findUsers } from '../definitions/usage';
import { readDefaultModels, readWorkspaceModels } from './workspace-models';

const NOUNS = { chat: 'a chat model', embedding: 'an embedding model' };

function typeOf(definition: Definition | undefined): keyof typeof NOUNS | undefined {
  return definition?.kind === 'model' ? (definition.type ?? 'chat') : undefined;
}

/** An error for each model that would change its type under those who use it. */
async function retypedModels({ manager, ctx, catalogue, changes }: Planning): Promise<Problem[]> {
  const { actor, settings } = ctx;
  const items = new Map([...changes.values()].map(({ item }) => [keyOf(nameOf(item)), item]));
  const problems: Problem[] = [];
  for (const [source, { row, definition, item }] of changes) {
    const type = row && typeOf(catalogue.document(row));
    if (!type || item.action !== 'update' || type === typeOf(definition)) continue;
    const users = (await findUsers(manager, actor, nameOf(item))).filter((user) => {
      const rewritten = items.get(keyOf(nameOf(user.document)));
      // The files' own references are checked with the files, but a trusted version may outlive an untrusted one.
      const isReplaced = rewritten?.action === 'update' && rewritten.trustedVersion !== user.version;
      return !isReplaced && modelsUsedAs(type, user.document).includes(item.name);
    });
    const { chosen, defaultModel } = await readWorkspaceModels(manager, settings, actor.workspaceId);
    const isDefault = (type === 'chat' ? defaultModel?.name : chosen.embedding) === item.name;
    const names = [...describeUsers(users), ...(isDefault ? ['everything that relies on the default'] : [])];
    if (names.length > 0)
      problems.push(
        errorAt(
          source,
          ['type'],
          `"${item.name}" is used as ${NOUNS[type]} by ${names.join(', ')}: give them another model first`,
        ),
      );
  }
  return problems;
}

async function requireNotDefault(
  manager: EntityManager,
  { workspaceId, kind, name }: StoredDefinition,
): Promise<void> {
  if (kind === 'model' && Object.values(await readDefaultModels(manager, workspaceId)).includes(name))
    throw new ForgeError(
      'IN_USE',
      `The model ${name} is a default of this workspace. Choose another default first.`,
      { usedBy: [] },
    );
}

export const modelDefinitions: DefinitionHandler = { check: retypedModels, onDelete: requireNotDefault };
