import type { Client } from './client';
import type { LoggedEvent, RunRecord } from './evidence';
import { EVENT } from './subscriber';

const RUN = 'id name parentId trigger input status error { code message } costUsd spendCapUsd scheduledAt';
const AT_ONCE = 10;

/** Every run that the API lists, asked for or not, with its whole log. */
export async function readRuns(client: Client): Promise<RunRecord[]> {
  const listed = await client.all('runs', 'nested: true', RUN);
  const runs: RunRecord[] = [];
  for (let from = 0; from < listed.length; from += AT_ONCE) {
    const reading = listed.slice(from, from + AT_ONCE).map(async ({ input, scheduledAt, ...run }) => ({
      ...run,
      ticket: input?.title ?? input,
      scheduledAt: scheduledAt && Date.parse(scheduledAt),
      events: await readLog(client, run.id),
    }));
    runs.push(...(await Promise.all(reading)));
  }
  return runs;
}

async function readLog(client: Client, id: string): Promise<LoggedEvent[]> {
  const query = `query ($id: ID!, $after: String) {
    runLog(id: $id, after: $after) { cursor hasMore events { ${EVENT} } } }`;
  const events: LoggedEvent[] = [];
  for (let after = null; ;) {
    const { runLog }: any = await client.gql(query, { id, after });
    events.push(...runLog.events);
    if (!runLog.hasMore) return events;
    after = runLog.cursor;
  }
}
