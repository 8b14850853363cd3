import type { Client } from './client';
import { KINDS_WITH_PARTS } from './definitions';
import type { LoggedEvent, RunRecord } from './evidence';
import { EVENT } from './subscriber';

const RUN =
  'id name parentId trigger input status error { code message } costUsd scheduledAt createdAt endedAt';
const IN_ONE_REQUEST = 25;

/** Asks for one field, in which `ID` stands for each of the ids, with few requests. */
async function readEach(client: Client, field: string, ids: string[]): Promise<any[]> {
  const answers = [];
  for (let from = 0; from < ids.length; from += IN_ONE_REQUEST) {
    const some = ids.slice(from, from + IN_ONE_REQUEST);
    const variables = some.map((_, n) => `$id${n}: ID!`);
    const fields = some.map((_, n) => `of${n}: ${field.replace('ID', `$id${n}`)}`);
    const query = `query (${variables.join()}) { ${fields.join(' ')} }`;
    answers.push(
      ...Object.values(await client.gql(query, Object.fromEntries(some.map((id, n) => [`id${n}`, id])))),
    );
  }
  return answers;
}

async function readLogs(client: Client, owners: { id: string; events: LoggedEvent[] }[]): Promise<void> {
  const batch = `{ cursor hasMore events { ${EVENT} } }`;
  const firsts = await readEach(
    client,
    `runLog(id: ID) ${batch}`,
    owners.map(({ id }) => id),
  );
  const next = `query ($id: ID!, $after: String) { runLog(id: $id, after: $after) ${batch} }`;
  for (const [index, { id, events }] of owners.entries()) {
    let page = firsts[index];
    events.push(...page.events);
    while (page.hasMore) {
      page = (await client.gql(next, { id, after: page.cursor })).runLog;
      events.push(...page.events);
    }
  }
}

async function readParts(client: Client, owners: RunRecord[]): Promise<void> {
  const field = 'run(id: ID) { parts { nodes { id status place { item } } } }';
  const found = await readEach(
    client,
    field,
    owners.map(({ id }) => id),
  );
  for (const [index, owner] of owners.entries())
    owner.parts = found[index].parts.nodes.map(({ place, ...part }: any) => ({
      ...part,
      ...place,
      events: [],
    }));
}

/** Every run that the API lists, asked for or not, with its blocks and branches and all their logs. */
export async function readRuns(client: Client): Promise<RunRecord[]> {
  const listed = await client.all('runs', 'nested: true', RUN);
  const inputs = new Map(listed.map(({ id, input }) => [id, input?.title ?? input]));
  const runs = listed.map(({ input: _input, scheduledAt, createdAt, endedAt, ...run }): RunRecord => ({
    ...run,
    ticket: inputs.get(run.trigger === 'cleanup' ? run.parentId : run.id),
    scheduledAt: scheduledAt && Date.parse(scheduledAt),
    createdAt: Date.parse(createdAt),
    endedAt: endedAt && Date.parse(endedAt),
    parts: [],
    events: [],
  }));
  await readParts(
    client,
    runs.filter(({ name, parentId }) => !parentId && KINDS_WITH_PARTS.includes(name)),
  );
  await readLogs(
    client,
    runs.flatMap((run) => [run, ...run.parts]),
  );
  return runs;
}
