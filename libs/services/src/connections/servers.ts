import { whyAddressIsBarred } from '@forge/clients';
import { ForgeError, type McpServerDefinition, type Problem } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { isWrite } from '../definitions/change';
import { hasOperatorsUrl } from '../definitions/by-operator';
import { errorAt } from '../definitions/checks';
import type { StoredDefinition } from '../definitions/entities';
import type { DefinitionHandler, Planning } from '../definitions/handlers';
import { latestOf } from '../definitions/latest';
import type { Actor } from '../platform/platform';

// An admin adds an MCP server by its address, which is then under the outgoing rules. A command, and an address that the
// operator gave, can reach inside the network, so only the operator writes those.

export async function isOperatorsServer(
  manager: EntityManager,
  definitionId: string,
  version: McpServerDefinition,
): Promise<boolean> {
  return version.url === undefined || hasOperatorsUrl(manager, definitionId, version);
}

export async function isOperatorsAlone(
  manager: EntityManager,
  row: Pick<StoredDefinition, 'id' | 'kind' | 'latestVersion'>,
): Promise<boolean> {
  return (
    row.kind === 'mcpServer' && isOperatorsServer(manager, row.id, await latestOf<'mcpServer'>(manager, row))
  );
}

async function refusals({ manager, ctx, changes }: Planning): Promise<Problem[]> {
  if (ctx.actor.isOperator) return [];
  const problems: Problem[] = [];
  for (const [source, { definition, item, row }] of changes) {
    if (definition.kind !== 'mcpServer' || !isWrite(item)) continue;
    const barred = definition.url && whyAddressIsBarred(new URL(definition.url), ctx.settings.outboundAllow);
    if (row && (await isOperatorsAlone(manager, row)))
      problems.push(errorAt(source, [], 'the operator added this MCP server, and only they can change it'));
    else if (definition.command)
      problems.push(
        errorAt(source, ['command'], 'only the operator can add an MCP server that is a command'),
      );
    else if (barred) problems.push(errorAt(source, ['url'], barred));
  }
  return problems;
}

async function requireMayDelete(manager: EntityManager, row: StoredDefinition, actor: Actor): Promise<void> {
  if (!actor.isOperator && (await isOperatorsAlone(manager, row)))
    throw new ForgeError('FORBIDDEN', 'The operator added this MCP server, and only they can delete it.');
}

export const serverDefinitions: DefinitionHandler = { refuse: refusals, onDelete: requireMayDelete };
