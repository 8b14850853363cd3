import type { Pin } from '@forge/domain';
import type { Trust } from '@forge/services';
import { explainDistrust, isStillTrusted, readServerAccess } from '@forge/services/journal';
import { StepFailure } from '../failures';
import type { Work } from '../work/work';

// What MCP servers, runtimes and channels share.

function trustGiven(work: Work, stillTrusted: boolean): Trust {
  if (work.trusted && stillTrusted) return { trusted: true };
  return { trusted: false, explain: () => explainDistrust(work.db, work.plan, work.vouchers) };
}

/** As things stand now, since a revocation reaches a run that is under way. */
export async function trustOf(work: Work): Promise<Trust> {
  return trustGiven(work, work.trusted && (await isStillTrusted(work.db, work.plan.run, work.vouchers)));
}

/** Checks, as things stand now, that the step may use it. */
export async function requireAllowed(
  work: Work,
  connection: Pin & { document: { name: string; allowUntrusted?: boolean } },
  noun: string,
): Promise<Trust> {
  const { name, allowUntrusted } = connection.document;
  const access = await readServerAccess(work.db, work.plan.run, connection, work.vouchers);
  if (!access) throw new StepFailure('not_allowed', `The ${noun} ${name} has been deleted.`);
  const trust = trustGiven(work, access.stillTrusted);
  if (trust.trusted || (allowUntrusted && access.allowsUntrusted)) return trust;
  const message = `The ${noun} ${name} is not allowed in untrusted runs, as it lacks allowUntrusted. ${await trust.explain()}`;
  throw new StepFailure('not_allowed', message);
}
