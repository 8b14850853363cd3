import { stringify } from 'yaml';
import type { ModelRequest, ScriptedCall, ScriptedReply } from '../support/model-server';
import type { Scene } from '../support/scene';
import type { GqlOptions } from '../support/stack';
import type { World } from '../support/world';

/** The platform's default model, on which Forge runs. */
export const FORGE_ENV = { FORGE_AI_MODEL: 'planned' };

/** What the model does in each turn of one reply: a call, or several at once. */
export type Plan = (ScriptedCall | ScriptedCall[])[];

const plans = new Map<string, { plan: Plan; last: string }>();

/** Returns the message, to which the model then answers by the plan. */
export function planned(message: string, plan: Plan, last = 'Done.'): string {
  plans.set(message, { plan, last });
  return message;
}

export function followPlan({ prompt, messages }: ModelRequest): ScriptedReply {
  const { plan = [], last = 'Done.' } = plans.get(prompt.split('\n').at(-1)!) ?? {};
  const since = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const turn = plan[since.filter(({ role }) => role === 'assistant').length];
  return turn ? { toolCalls: [turn].flat() } : { text: last };
}

export const call = (name: string, args: object = {}): ScriptedCall => ({ name, args });
export const propose = (definition: object) => call('propose_change', { yaml: stringify(definition) });

export const agent = (name: string, fields: object = {}) => ({
  kind: 'agent',
  name,
  model: 'small',
  ...fields,
});
export const embed = { kind: 'embed', name: 'help', target: 'main', sites: ['example.com'] };
export const schedule = { kind: 'schedule', name: 'nightly', target: 'main', cron: '30 2 * * *' };

export function importOf(name: string, version: string, skills: Record<string, string>): ScriptedCall {
  const files = Object.entries(skills).map(([skill, body]) => ({
    path: `skills/${skill}/SKILL.md`,
    content: `---\nname: ${skill}\ndescription: For ${skill}\n---\n${body}\n`,
  }));
  const manifest = { path: '.claude-plugin/plugin.json', content: JSON.stringify({ name, version }) };
  return call('import_plugin', { name, files: [manifest, ...files] });
}

const SEND = `mutation ($name: String!, $message: String!, $conversationId: ID, $model: String, $servers: [String!], $collections: [String!], $idempotencyKey: String) {
  sendInForge(name: $name, message: $message, conversationId: $conversationId, model: $model, servers: $servers, collections: $collections, idempotencyKey: $idempotencyKey) {
    conversationId run { id conversationId } } }`;

/** One person's conversation with Forge. */
export class Forge {
  id?: string;
  private message = '';

  constructor(
    private readonly world: World,
    private readonly s: Scene,
    readonly as?: GqlOptions,
  ) {
    world.scripts.set(FORGE_ENV.FORGE_AI_MODEL, followPlan);
  }

  async send(message: string, fields: object = {}): Promise<{ id: string; conversationId: string }> {
    this.message = message;
    const variables = { name: 'forge', message, conversationId: this.id, ...fields };
    const { conversationId, run } = (await this.s.gql(SEND, variables, this.as)).sendInForge;
    this.id = conversationId;
    return run;
  }

  /** Returns the id of the reply's run. */
  async begin(plan: Plan, fields: object = {}): Promise<string> {
    return (await this.send(planned(`Request ${plans.size + 1}`, plan), fields)).id;
  }

  /** The model's last request for the latest message. */
  get request(): ModelRequest {
    return this.world.model.requests.findLast(({ prompt }) => prompt.split('\n').at(-1) === this.message)!;
  }

  /** Waits for the reply to succeed, and returns what its tools told the model. */
  async told(runId: string): Promise<string[]> {
    expect(await this.s.ended(runId, undefined, this.as)).toMatchObject({ status: 'succeeded' });
    return this.request.toolResults;
  }

  /** For a plan that asks nobody. */
  async ask(plan: Plan, fields: object = {}): Promise<string[]> {
    return this.told(await this.begin(plan, fields));
  }

  async look(id: string) {
    const query = 'query ($id: ID!) { approval(id: $id) { id runId kind status review card } }';
    return (await this.s.gql(query, { id }, this.as)).approval;
  }

  /** The question that the plan leads to. */
  async review(...plan: Plan) {
    const [{ id }] = await this.s.pending(await this.begin(plan), 1, this.as);
    return this.look(id);
  }

  async allow({ id, runId }: { id: string; runId: string }, values?: object) {
    await this.s.decide(id, 'approve', { values }, this.as);
    const told = (await this.told(runId)).at(-1)!;
    return { ...(await this.look(id)), told };
  }

  /** Proposes it, and allows it. */
  async does(step: ScriptedCall, values?: object) {
    return this.allow(await this.review(step), values);
  }
}

export const notesOf = ({ review }: any): string => review.notes.map(({ text }: any) => text).join('\n');

/** A review's table, as `{label: [now, proposed]}`. */
export const tableOf = ({ review }: any) =>
  Object.fromEntries(review.table.map(({ label, now, proposed }: any) => [label, [now, proposed]]));
