import type { Facts } from './facts';
import { examine, type Finding, groupBy, together } from './finding';

/** Whether a retry repeated a side effect that nobody had accepted is for the check of repeats to say. */
export function bulkRetriedOnce({
  bulkRetries,
  topRuns,
  runsOfTicket,
  first,
  decisionsOfRef,
}: Facts): Finding {
  const entries = groupBy(
    bulkRetries.flatMap(({ runs }) => runs),
    ({ runId }) => runId,
  );
  const failed = topRuns.filter(
    ({ name, status, trigger }) => name === 'claim' && status === 'failed' && trigger !== 'retry',
  );
  const once = examine(failed, function* ({ id, ticket }) {
    const retries = runsOfTicket.of(ticket).flatMap((run) => (run.trigger === 'retry' ? run.id : []));
    const reported = entries.of(id).flatMap(({ retryId }) => retryId ?? []);
    const mayHaveActed = first(ticket, 'file/1') !== undefined || decisionsOfRef.has(`${ticket}/file/1`);
    if (retries.length > 1) yield `${ticket} was retried ${retries.length} times`;
    else if (reported.join() !== retries.join())
      yield `${ticket} has ${retries.length} retries, which is not what was reported`;
    else if (retries.length === 1) return;
    else if (!entries.of(id).some(({ state }) => state === 'heldBack'))
      yield `${ticket} was neither retried nor held back`;
    else if (!mayHaveActed) yield `${ticket} was held back, though its call was refused`;
  });
  const finished = examine(bulkRetries, function* ({ at, status }) {
    if (status !== 'finished') yield `The bulk retry of ${new Date(at).toISOString()} is ${status}`;
  });
  return together(once, finished);
}
