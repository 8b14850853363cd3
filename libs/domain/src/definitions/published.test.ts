import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { schemaProblems } from '../values';
import { definitionJsonSchema, validateDefinitions } from '.';

const root = join(__dirname, '../../../..');
const file = (path: string) => ({ path, text: readFileSync(join(root, path), 'utf8') });
const examples = [...readdirSync(join(root, 'examples')), 'invoices/invoices.yaml']
  .filter((name) => name.endsWith('.yaml'))
  .map((name) => file(`examples/${name}`));
const docs = readdirSync(join(root, 'docs'), { recursive: true }).map((name) => `docs/${String(name)}`);
const pages = ['README.md', ...docs].filter((path) => path.endsWith('.md'));
const blocksOf = (page: string) =>
  [...file(page).text.matchAll(/```yaml\n(.*?)```/gs)].map(([, text], index) => ({
    path: `${page}, block ${index + 1}`,
    text: text!,
  }));
/** A block that shows only steps or fields is given a definition to stand in. */
function whole({ path, text }: { path: string; text: string }) {
  const shown = parseAllDocuments(text)[0]!.toJS();
  const fields = Array.isArray(shown) ? { steps: shown } : shown;
  return { path, text: shown.kind ? text : JSON.stringify({ kind: 'agent', name: 'example', ...fields }) };
}
const manual = pages.flatMap(blocksOf).map(whole);

it.each(examples)('$path is valid with only the secrets that it says to set', (example) => {
  const secrets = [...example.text.matchAll(/^# +forge secrets set (\w+)/gm)].map(
    ([, name]) => [name!, null] as const,
  );
  const { definitions, problems } = validateDefinitions(
    [example],
    (namespace) => new Map(namespace === 'secret' ? secrets : []),
  );
  expect(problems).toEqual([]);
  expect(definitions).not.toEqual([]);
});

it.each(manual)('$path is valid', (block) => {
  const { definitions, problems } = validateDefinitions([block]);
  // What it refers to may be on another page.
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(definitions).not.toEqual([]);
});

it('the definitions of docs/reference/definitions.md fit together', () => {
  const blocks = blocksOf('docs/reference/definitions.md');
  const { definitions, problems } = validateDefinitions(
    blocks,
    (namespace) => new Map(namespace === 'secret' ? [['BILLING_TOKEN', null]] : []),
  );
  expect(problems).toEqual([]);
  expect(definitions.length).toBeGreaterThanOrEqual(blocks.length);
});

describe('the JSON Schema for editors', () => {
  const schema = definitionJsonSchema();

  it.each([...examples, ...manual])('accepts $path', ({ text }) => {
    expect(parseAllDocuments(text).flatMap((document) => schemaProblems(schema, document.toJS()))).toEqual(
      [],
    );
  });

  it('accepts shorthand and refuses an unknown field', () => {
    const step = {
      id: 'a',
      prompt: 'hi',
      tools: 's/t',
      goto: 'a',
      stop: true,
      retry: 2,
      approval: { approvers: { role: 'admin' } },
    };
    const workflow = { kind: 'workflow', name: 'w', variables: { a: null } };
    expect(schemaProblems(schema, { ...workflow, steps: [step] })).toEqual([]);
    expect(schemaProblems(schema, { ...workflow, steps: [{ ...step, nope: 1 }] })).not.toEqual([]);
  });
});
