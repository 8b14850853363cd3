import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, findBreakingChanges } from 'graphql';
import { ROOT } from '../support/build';
import { readRelease, releaseNames } from './release';

// `npm run schema:check` holds this file to the resolvers.
const today = readFileSync(join(ROOT, 'schema.graphql'), 'utf8');

describe.each(releaseNames())('the GraphQL schema of release %s', (name) => {
  const released = buildSchema(readRelease(name)['schema.graphql']);
  const breaks = (schema: string) =>
    findBreakingChanges(released, buildSchema(schema)).map(({ description }) => description);

  it("is not broken by today's", () => {
    expect(breaks(today)).toEqual([]);
  });

  it('would be by a renamed field', () => {
    expect(breaks(today.replace('workersAlive: Int!', 'workers: Int!'))).toEqual([
      expect.stringContaining('workersAlive was removed'),
    ]);
  });
});
