import type { DefinitionKind, DefinitionOf } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { CliError, EXIT, isRefusal } from '../failure';
import { note, printResult } from '../output';
import { styled } from '../terminal/text';
import { AmendableDocument } from './amend.generated';
import { ApplyDocument, type PlanFragment } from './definitions.generated';
import { savedView } from './plan-view';

/** Sets these fields of a definition, or creates it. It writes on the version that it read, so it undoes nobody's change. */
export async function amend<K extends DefinitionKind>(
  command: Command,
  kind: K,
  name: string,
  fields: Partial<DefinitionOf<K>>,
): Promise<void> {
  const found = await send(AmendableDocument, { kind, name }).catch((error: unknown) => {
    if (!isRefusal(error, 'NOT_FOUND')) throw error;
  });
  const { id, version = 0, document } = found?.definition ?? {};
  const text = JSON.stringify({ ...(document as object), kind, name, ...fields });
  const { plan } = await send(ApplyDocument, {
    files: [{ path: `${kind}/${name}`, text }],
    bases: [{ kind, name, id, version }],
  }).catch((error: unknown) => {
    if (!isRefusal(error, 'INVALID_DEFINITION')) throw error;
    const result = error.options.details as unknown as Pick<PlanFragment, 'problems'>;
    throw new CliError(error.code, [...sentencesOf(result), 'Nothing was saved.'].join('\n'), {
      exit: EXIT.badUsage,
      result,
    });
  });
  for (const sentence of sentencesOf(plan)) note(styled('yellow', sentence));
  printResult(command, plan, savedView(plan));
}

/** Without lines and columns, since nobody typed the file. */
function sentencesOf({ problems }: Pick<PlanFragment, 'problems'>): string[] {
  return problems.map(({ severity, field, message }) => `${severity}: ${field && `${field}: `}${message}`);
}
