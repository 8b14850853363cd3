import { type CallResult, isCited, KNOWLEDGE_TOOL, type Passage } from '@forge/domain';
import type { Context } from '../platform/platform';
import { fromPlaces, type Place, queryPlaces, WITH_PARTS } from './columns';

const SEARCHES = 50;
const REPLIES = 200;

type Source = Passage & { cited: boolean };

/** SQL for whether the call `c` is a search of attached collections that found something to show. */
export const IS_SEARCH = `(c.status = 'succeeded' AND c.name::text = '"${KNOWLEDGE_TOOL}"'
  AND starts_with(c.request::text, '{"type":"attachedTool"'))`;

/** What searches found, each passage once. */
export function passagesOf(searches: { result: CallResult }[]): Passage[] {
  const found = searches.flatMap(({ result }) => (result.structured as { passages: Passage[] }).passages);
  return [
    ...new Map(found.map((each) => [`${each.collection}/${each.document}#${each.number}`, each])).values(),
  ];
}

/** The passages that each run's first searches found, with those that a reply cites first. */
export async function listSources(ctx: Context, runs: readonly Place[]): Promise<Source[][]> {
  const results = (
    places: readonly Place[],
    where: string,
    limit: number,
  ): Promise<{ result: CallResult }[][]> =>
    queryPlaces(
      ctx,
      places,
      `SELECT p.n, found.result FROM ${fromPlaces(ctx)}, LATERAL (
         SELECT c.result FROM run_calls c WHERE c.run_id IN ${WITH_PARTS} AND ${where}
         ORDER BY c.run_id <> p.run_id, c.run_id, c.visit, c.item, c.number LIMIT ${limit}) found`,
    );
  const passages = (await results(runs, IS_SEARCH, SEARCHES)).map(passagesOf);
  const searched = runs.filter((_, index) => passages[index]?.length);
  const replies = await results(searched, `c.kind = 'model' AND c.status = 'succeeded'`, REPLIES);
  return runs.map((run, index) => {
    const said = (replies[searched.indexOf(run)] ?? []).map(({ result }) => result.text).join('\n');
    return (passages[index] ?? [])
      .map((passage) => ({ ...passage, cited: isCited(passage, said) }))
      .sort((a, b) => Number(b.cited) - Number(a.cited));
  });
}
