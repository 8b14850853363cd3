import { filesOf } from '../definitions/helpers';
import type { Scene } from '../support/scene';

type As = { key: string };

/** The workflow `main`, whose output is `text`. */
export const saying = (text: string, fields: object = {}) => ({
  kind: 'workflow',
  name: 'main',
  steps: [{ id: 'say', set: { text: `'${text}'` } }],
  ...fields,
});

export const calling = (callee: string, fields: object = {}) =>
  saying('', { steps: [{ id: 'ask', call: callee }], ...fields });

export async function saveDraft(s: Scene, definitions: object[], as?: As, baseVersions?: object[]) {
  const query = `mutation ($files: [FileInput!]!, $baseVersions: [BaseVersionInput!]) {
    applyDefinitions(files: $files, baseVersions: $baseVersions, draft: true) {
      items { name action draft version trusted } problems { message } } }`;
  return (await s.gql(query, { files: filesOf(definitions), baseVersions }, as && { key: as.key }))
    .applyDefinitions;
}

export async function startWith(s: Scene, args: string, as?: As): Promise<string> {
  return (await s.gql(`mutation { startRun(name: "main", ${args}) { id } }`, {}, as && { key: as.key }))
    .startRun.id;
}

/** What a run of `main` says. */
export async function said(s: Scene, draft = false): Promise<string> {
  return (await s.ended(await startWith(s, `draft: ${draft}`))).output?.text;
}

export async function stateOf(s: Scene, name = 'main', as?: As) {
  const query = `{ definition(name: "${name}", drafts: true) { title version liveVersion trustedVersion document draft { version baseVersion } } }`;
  return (await s.gql(query, {}, as && { key: as.key })).definition;
}

export const refused = (call: Promise<unknown>, code: string, text = '') =>
  expect(call).rejects.toMatchObject({ code, message: expect.stringContaining(text) });

const ITEMS = '$items: [VersionInput!]!';
const itemsOf = (versions: Record<string, number>) =>
  Object.entries(versions).map(([name, version]) => ({ name, version }));

export function publish(s: Scene, versions: Record<string, number>, as?: As) {
  const query = `mutation (${ITEMS}) { publishDefinitions(items: $items) { items { version trusted } } }`;
  return s.gql(query, { items: itemsOf(versions) }, as && { key: as.key });
}

/** Returns the id of the run that holds the approval. */
export async function askToPublish(s: Scene, versions: Record<string, number>, as: As): Promise<string> {
  const query = `mutation (${ITEMS}) { requestPublishing(items: $items, note: "Please {{look}}") { runId } }`;
  return (await s.gql(query, { items: itemsOf(versions) }, { key: as.key })).requestPublishing.runId;
}
