import type { ModelRequest } from '../support/model-server';
import type { Scene } from '../support/scene';
import type { GqlOptions } from '../support/stack';
import { until } from '../support/until';

type Files = Record<string, string | Buffer>;

const RESULT = `id status passed version caseCount passedCases failedCases spend { capUsd costUsd } scores { scorer value passed modelLabelled }`;
const CASE =
  'number status runId output error given { input expected } scores { scorer passed reason modelLabelled }';
const GENERATION = 'id status wanted kept dropped error spend { capUsd costUsd }';

const tag = (text: string, name: string) =>
  new RegExp(`<${name}>\\n([^]*?)\\n</${name}>`).exec(text)?.[1] ?? '';

/** A model that writes, checks, judges and answers by rote. */
export function scholar({ system, prompt }: ModelRequest): string {
  const passage = tag(prompt, 'passage');
  if (system.startsWith('You write a test'))
    return JSON.stringify({ question: `Is it so that ${passage}?`, answer: passage });
  if (system.startsWith('You check'))
    return JSON.stringify({ reason: 'It says so.', supported: !passage.includes('rumour') });
  if (system.startsWith('You judge whether'))
    return JSON.stringify({ reason: 'All is there.', passed: true });
  if (system.startsWith('You judge'))
    return JSON.stringify({
      reason: 'Compared.',
      passed: tag(prompt, 'output').includes(tag(prompt, 'expected')),
    });
  const [, label, text] = /^(\[.+? #\d+\]).*\n(.*)/m.exec(prompt) ?? [];
  return label ? `${text} ${label}` : 'I do not know.';
}

/** A scene's collection `docs`, and its evaluations. */
export class Library {
  constructor(private readonly s: Scene) {}

  async upload(name: string, content: string | Buffer, options?: GqlOptions): Promise<string> {
    const query = `mutation ($name: String!, $content: String!) { addDocument(collection: "docs", name: $name, content: $content) { effect } }`;
    return (await this.s.gql(query, { name, content: Buffer.from(content).toString('base64') }, options))
      .addDocument.effect;
  }

  /** By name, once none is left to ingest. */
  ingested(timeoutMs = 90_000): Promise<Record<string, any>> {
    const query =
      '{ documents(collection: "docs", first: 200) { nodes { name status error unread passages embedded } } }';
    return until(
      async () => {
        const { nodes } = (await this.s.gql(query)).documents;
        const ended = nodes.every(({ status }: any) => status === 'ready' || status === 'failed');
        return ended && Object.fromEntries(nodes.map((node: any) => [node.name, node]));
      },
      { timeoutMs },
    );
  }

  async fill(files: Files, fields: object = {}) {
    await this.s.define([{ kind: 'collection', name: 'docs', ...fields }]);
    for (const [name, content] of Object.entries(files)) await this.upload(name, content);
    return this.ingested();
  }

  async search(query: string, options?: GqlOptions) {
    const text = `query ($query: String!) { searchCollection(collection: "docs", query: $query) { byMeaning warning passages { document number heading page text score } } }`;
    return (await this.s.gql(text, { query }, options)).searchCollection;
  }

  async best(query: string) {
    return (await this.search(query)).passages[0];
  }

  async generate(items: number, capUsd: number): Promise<string> {
    const query = `mutation { generateGoldenSet(collection: "docs", items: ${items}, capUsd: ${capUsd}, writer: "small") { id } }`;
    return (await this.s.gql(query)).generateGoldenSet.id;
  }

  generated(id: string) {
    const look = async () =>
      (await this.s.gql(`{ goldenGeneration(id: "${id}") { ${GENERATION} } }`)).goldenGeneration;
    return until(() => look().then((found) => found.status !== 'running' && found), { timeoutMs: 90_000 });
  }

  async items(): Promise<any[]> {
    return (
      await this.s.gql(
        '{ goldenItems(collection: "docs") { nodes { id status question answer document passage edited } } }',
      )
    ).goldenItems.nodes;
  }

  review(id: string, status: string, edits: object = {}) {
    const query = `mutation ($question: String, $answer: String, $base: GoldenItemBase) { reviewGoldenItem(id: "${id}", status: ${status}, question: $question, answer: $answer, base: $base) { edited } }`;
    return this.s.gql(query, edits);
  }

  /** Saves the evaluation `checks` of `main`, and starts it. */
  async begin(fields: object, version?: number): Promise<string> {
    await this.s.define([{ kind: 'evaluation', name: 'checks', target: 'main', ...fields }]);
    return (
      await this.s.gql(
        `mutation ($version: Int) { startEvaluation(name: "checks", version: $version) { id } }`,
        { version },
      )
    ).startEvaluation.id;
  }

  async evaluated(id: string) {
    const look = async () => (await this.s.gql(`{ evaluationRun(id: "${id}") { ${RESULT} } }`)).evaluationRun;
    const result = await until(() => look().then((found) => found.status !== 'running' && found), {
      timeoutMs: 90_000,
    });
    return {
      ...result,
      cases: (await this.s.gql(`{ evaluationCases(id: "${id}") { nodes { ${CASE} } } }`)).evaluationCases
        .nodes,
    };
  }

  async evaluate(fields: object, version?: number) {
    return this.evaluated(await this.begin(fields, version));
  }
}

/** A document of this many passages, each with a fact of its own. */
export function facts(count: number, subject = 'depot', first = 0): string {
  return Array.from(
    { length: count },
    (_, n) =>
      `## ${subject} ${n}\n\nThe ${subject} number ${first + n} keeps its gates open until late in the evening`,
  ).join('\n\n');
}
