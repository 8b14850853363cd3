import type { Refresh, Strike } from '../evidence';
import type { Facts } from './facts';
import { examine, type Finding, groupBy } from './finding';

/** How long before or after a refresh its worker can be struck, and lose the answer. */
const NEAR_MS = 15_000;
/** Less than Forge waits for a worker that is renewing, even if that worker's request was slow to leave. */
const TAKEOVER_MS = 10_000;

/** The one cause that the manual allows: a worker was lost with the new token, or woke up with the old one. */
function excuses({ kind, at, thawedAt }: Strike, once: Refresh, again: Refresh): boolean {
  if (!['killWorker', 'freezeWorker', 'vanishWorker'].includes(kind)) return false;
  if (Math.abs(once.at - at) < NEAR_MS && again.at - once.at > TAKEOVER_MS) return true;
  return thawedAt !== undefined && at + TAKEOVER_MS < once.at && once.at < thawedAt && thawedAt < again.at;
}

/** The provider revokes the whole grant when a refresh token is used twice. */
export function tokensRotated({ refreshes, reconnections, strikes }: Facts): Finding {
  const uses = groupBy(refreshes, ({ token }) => token);
  const { examined, violations } = examine(uses.values(), function* ([once, again]) {
    if (again && !strikes.some((strike) => excuses(strike, once!, again)))
      yield `The refresh token of ${new Date(once!.at).toISOString()} was used twice, ${again.at - once!.at} ms apart, with no worker lost`;
  });
  const reused = [...uses.values()].filter((all) => all.length > 1).length;
  if (reconnections.length > reused)
    violations.push(
      `The credential lapsed ${reconnections.length} times, and ${reused} refresh tokens were lost`,
    );
  return { examined, violations };
}
