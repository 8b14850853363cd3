import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { GqlOptions, Stack } from '../support/stack';

const FOLDER = join(__dirname, 'releases');
/** What the saved secrets were encrypted with. */
export const SECRET_KEY = 'the key of every saved release';

export interface Reading {
  query: string;
  variables: object;
}

/** What one release had stored, with runs in flight, and what its API said of that. */
export interface Release {
  'schema.graphql': string;
  'database.sql': string;
  'export.yaml': string;
  'histories.json': { workflowId: string; history: any }[];
  'replies.json': (Reading & { reply: object })[];
  'facts.json': {
    workspaceId: string;
    hookPath: string;
    embedKey: string;
    inFlight: Record<'approval' | 'event' | 'timer' | 'parent' | 'model', string>;
  };
}

export function releaseNames(): string[] {
  return readdirSync(FOLDER);
}

export function readRelease(name: string): Release {
  const parts = readdirSync(join(FOLDER, name)).map((file) => {
    const text = gunzipSync(readFileSync(join(FOLDER, name, file))).toString();
    return [file.replace(/\.gz$/, ''), file.endsWith('.json.gz') ? JSON.parse(text) : text];
  });
  return Object.fromEntries(parts);
}

/** Fails if the name is taken: a saved release never changes. */
export function writeRelease(name: string, release: Release): void {
  mkdirSync(join(FOLDER, name));
  for (const [part, value] of Object.entries(release))
    writeFileSync(
      join(FOLDER, name, `${part}.gz`),
      gzipSync(typeof value === 'string' ? value : JSON.stringify(value)),
    );
}

/** Without what depends on the day, or on where Forge listens. */
export async function ask(stack: Stack, { query, variables }: Reading, as: GqlOptions): Promise<object> {
  const text = JSON.stringify(await stack.gql(query, variables, as), (key, value) =>
    ['nextRuns', 'lastUsedAt', 'snippet'].includes(key) ? undefined : value,
  );
  return JSON.parse(text.replace(/http:\/\/127.0.0.1:\d+/g, ''));
}
