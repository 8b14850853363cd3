import type { Pin } from '@forge/domain';
import { readServerAccess } from '@forge/services/journal';
import { StepFailure } from '../failures';
import type { Work } from '../work/work';

// What MCP servers and runtimes share.

/** Checks, as things stand now, that the step may use it. True if the step is still trusted. */
export async function requireAllowed(
  work: Work,
  connection: Pin & { document: { name: string; allowUntrusted?: boolean } },
  noun: string,
): Promise<boolean> {
  const { run, definition: owner } = work.plan;
  const { name, allowUntrusted } = connection.document;
  const access = await readServerAccess(work.db, run, connection, work.vouchers);
  if (!access) throw new StepFailure('not_allowed', `The ${noun} ${name} has been deleted.`);
  const trusted = work.trusted && access.stillTrusted;
  if (trusted || (allowUntrusted && access.allowsUntrusted)) return trusted;
  throw new StepFailure(
    'not_allowed',
    `The ${noun} ${name} is not allowed in untrusted runs, and this one is untrusted. An admin can ` +
      `review and trust ${owner.name} and what calls it, with their skills, or the operator can set allowUntrusted on it.`,
  );
}
