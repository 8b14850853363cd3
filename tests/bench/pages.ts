import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, print, separateOperations } from 'graphql';
import { ROOT } from '../support/build';
import type { Scene } from '../support/scene';
import { type Measured, repeat, summarize, timed } from './measuring';

const [WARM_UP, REQUESTS] = [20, 100];
const SOURCE = join(ROOT, 'apps/console/src');
const documents = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.graphql'))
  .map((path) => readFileSync(join(SOURCE, path), 'utf8'));
const operations = separateOperations(parse(documents.join('\n')));

/** Of one of the console's own list queries, for whichever of these people it is slowest. */
export async function pageP95(
  s: Scene,
  keys: string[],
  operation: string,
  variables: object,
  finds = true,
): Promise<Measured> {
  const query = print(operations[operation]!);
  const results = [];
  for (const key of keys) {
    const load = async () => {
      const [page] = Object.values<any>(await s.gql(query, variables, { key }));
      assert.equal(page.nodes.length > 0, finds, `${operation} ${JSON.stringify(variables)}`);
    };
    await repeat(WARM_UP, 1, load);
    results.push(summarize(await repeat(REQUESTS, 1, () => timed(load)), 0.95));
  }
  return results.reduce((slowest, result) => (result.value > slowest.value ? result : slowest));
}
