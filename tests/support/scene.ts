import { hasEnded, type Role } from '@forge/domain';
import { apply } from '../definitions/helpers';
import { type McpTestServer, startMcpServer, type TestTool, type ToolHandler } from './mcp-server';
import type { ModelRequest, ModelScript } from './model-server';
import { addPerson, type Person } from './people';
import type { GqlOptions } from './stack';
import { until } from './until';
import type { World } from './world';

export interface SceneOptions {
  /** Answers for the model `small`, which every agent and workflow of the scene uses. */
  model?: ModelScript;
  modelFields?: object;
  /** The tools of the MCP server `billing`. */
  tools?: Record<string, ToolHandler | TestTool>;
  /** Its definition's `tools`. */
  toolOptions?: Record<string, { approval?: boolean; repeatable?: boolean }>;
}

const CALL = `number kind name purpose status attempt sends args edited text structured system cuts lateResults
  costUsd inputTokens outputTokens error { code message } childRun { id }`;
const VISIT = `number item stepId status attempt input output reused nextStepId costUsd inputTokens
  error { code message } conditions { kind to held reason } itemCounts { status count }`;
const RUN = `id status version trusted output costUsd inputTokens outputTokens recovered conversationId cursor visitCount
  error { code message } waitingFor { kind message stepId until approvalId runId event } files { name mediaType size path }
  visits(first: 40) { nodes { ${VISIT} calls(first: 30) { nodes { ${CALL} } } } }`;
const APPROVAL = `id runId kind status stepId item summary message previews itemCount args firstArgs form formValues revision audience comment
  deadline escalatedAt canApprove decidedBy { name } votes { name } run { id }`;

const ENDED = 'ended_at IS NOT NULL';
const WAITING = `status = 'waiting'`;
const ASKING = `EXISTS (SELECT FROM approvals WHERE root_id = runs.root_id AND status = 'pending')`;

/** One workspace with a model and an MCP server of its own. It acts as the operator unless told otherwise. */
export class Scene {
  key = '';
  workspaceId = '';
  billing!: McpTestServer;

  constructor(
    private readonly world: World,
    private readonly name: string,
  ) {}

  async open({ model, modelFields, tools, toolOptions }: SceneOptions): Promise<void> {
    const { stack, operatorCookie: cookie } = this.world;
    this.workspaceId = (
      await stack.gql(`mutation { createWorkspace(name: "${this.name}") { id } }`)
    ).createWorkspace.id;
    const createKey = 'mutation { createApiKey(input: { label: "tests", role: owner }) { key } }';
    const headers = { 'x-forge-workspace': this.workspaceId };
    this.key = (await stack.gql(createKey, {}, { cookie, headers })).createApiKey.key;

    if (model) this.answer(model);
    if (tools) this.billing = await startMcpServer(tools);
    await this.define([
      this.modelWith(modelFields),
      ...(tools ? [{ kind: 'mcpServer', name: 'billing', url: this.billing.url, tools: toolOptions }] : []),
    ]);
  }

  /** Writes the model `small` anew, with these fields. */
  defineModel(fields: object): Promise<void> {
    return this.define([this.modelWith(fields)]);
  }

  private modelWith(fields?: object) {
    return {
      kind: 'model',
      name: 'small',
      provider: 'gateway',
      id: this.name,
      price: { input: 1, output: 2 },
      ...fields,
    };
  }

  get requests(): ModelRequest[] {
    return this.world.model.requests.filter((request) => request.model === this.name);
  }

  get prompts(): string[] {
    return this.requests.map((request) => request.prompt);
  }

  /** The arguments of each call that a tool has received. */
  received(tool: string): any[] {
    return this.billing.callsOf(tool).map((call) => call.args);
  }

  answer(script: ModelScript): void {
    this.world.scripts.set(this.name, script);
  }

  gql = <T = any>(query: string, variables?: object, options?: GqlOptions): Promise<T> =>
    this.world.stack.gql<T>(query, variables, { key: this.key, ...options });

  /** Their name is `<label>-<scene>`. */
  async person(role: Role, label: string = role): Promise<Person & { name: string }> {
    const name = `${label}-${this.name}`;
    return { ...(await addPerson(this.world.stack, role, name, this.key)), name };
  }

  /** A definition is the workflow `main` unless it says otherwise. */
  async define(definitions: Record<string, unknown>[], key = this.key): Promise<void> {
    const whole = definitions.map(({ kind = 'workflow', ...fields }) =>
      kind === 'workflow' || kind === 'agent'
        ? { kind, name: 'main', model: 'small', ...fields }
        : { kind, ...fields },
    );
    await apply(this.world.stack, JSON.parse(JSON.stringify(whole)), { key });
  }

  async start(args: object = {}, options?: GqlOptions): Promise<string> {
    const query = `mutation ($name: String!, $vars: JSON, $input: JSON, $fileIds: [ID!], $labels: JSON, $idempotencyKey: String) {
      startRun(name: $name, vars: $vars, input: $input, fileIds: $fileIds, labels: $labels, idempotencyKey: $idempotencyKey) { id } }`;
    return (await this.gql(query, { name: 'main', ...args }, options)).startRun.id;
  }

  /** Defines `main` and starts it. */
  async begin(definition: Record<string, unknown>, args: object = {}): Promise<string> {
    await this.define([definition]);
    return this.start(args);
  }

  /** Defines `main`, starts it and waits for its end. */
  async run(definition: Record<string, unknown>, args: object = {}) {
    return this.ended(await this.begin(definition, args));
  }

  async chat(message: string, conversationId?: string, options?: GqlOptions) {
    const query = `mutation ($message: String!, $conversationId: ID) {
      sendMessage(name: "main", message: $message, conversationId: $conversationId) { id conversationId } }`;
    return (await this.gql(query, { message, conversationId }, options)).sendMessage;
  }

  /** With its first visits as `visits`, their calls as `calls`, and their step ids as `path`. */
  async read(id: string, options?: GqlOptions) {
    const { run } = await this.gql(`query ($id: ID!) { run(id: $id) { ${RUN} } }`, { id }, options);
    const visits = run.visits.nodes.map((visit: any) => ({ ...visit, calls: visit.calls.nodes }));
    return { ...run, visits, path: visits.map((visit: any) => visit.stepId) };
  }

  async status(id: string, options?: GqlOptions) {
    return (await this.gql('query ($id: ID!) { run(id: $id) { status } }', { id }, options)).run.status;
  }

  async ended(id: string, timeoutMs = 60_000, options?: GqlOptions) {
    const check = async () => (await this.mayBe(ENDED, id)) && hasEnded(await this.status(id, options));
    await until(check, { timeoutMs }).catch(() => this.stuck(id, options));
    return this.read(id, options);
  }

  async waiting(id: string) {
    await until(async () => (await this.mayBe(WAITING, id)) && (await this.status(id)) === 'waiting').catch(
      () => this.stuck(id),
    );
    return this.read(id);
  }

  /** Waits until the run and those under it have this many pending approvals, and returns them oldest first. */
  async pending(runId: string, count = 1, options?: GqlOptions): Promise<any[]> {
    const query = `query ($runId: ID) { approvals(runId: $runId, status: pending) { nodes { ${APPROVAL} } } }`;
    return until(async () => {
      if (runId && count > 0 && !(await this.mayBe(ASKING, runId))) return false;
      const { nodes } = (await this.gql(query, { runId }, options)).approvals;
      return nodes.length === count && nodes.reverse();
    }).catch(() => this.stuck(runId, options));
  }

  async approval(id: string, options?: GqlOptions) {
    return (await this.gql(`query ($id: ID!) { approval(id: $id) { ${APPROVAL} } }`, { id }, options))
      .approval;
  }

  async decide(id: string, decision: string, fields: object = {}, options?: GqlOptions) {
    const query = `mutation ($id: ID!, $decision: Decision!, $comment: String, $args: JSON, $values: JSON, $output: JSON, $revision: Int) {
      decideApproval(id: $id, decision: $decision, comment: $comment, args: $args, values: $values, output: $output, revision: $revision) {
        ${APPROVAL} } }`;
    return (await this.gql(query, { id, decision, ...fields }, options)).decideApproval;
  }

  /** Waits for the run's one pending approval and decides it. */
  async decideNext(runId: string, decision = 'approve', fields: object = {}, options?: GqlOptions) {
    const [{ id }] = await this.pending(runId);
    return this.decide(id, decision, fields, options);
  }

  async secret(name: string, value: string, fields: object = {}): Promise<void> {
    const query = 'mutation ($input: SetSecretInput!) { setSecret(input: $input) { name } }';
    await this.gql(query, { input: { name, value, ...fields } });
  }

  async signal(id: string, event: string, data?: unknown, options?: GqlOptions) {
    const query =
      'mutation ($id: ID!, $event: String!, $data: JSON) { signalRun(id: $id, event: $event, data: $data) { duplicate } }';
    return (await this.gql(query, { id, event, data }, options)).signalRun;
  }

  /** Returns the file's value. */
  async upload(name: string, content: string | Buffer, key = this.key) {
    const response = await fetch(`${this.world.stack.url}/files?name=${encodeURIComponent(name)}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}` },
      body: new Uint8Array(Buffer.from(content)),
    });
    const reply: any = await response.json();
    if (!response.ok) throw new Error(`${response.status} ${reply.errors[0].message}`);
    return reply;
  }

  /** Downloads a file of a run that `read` returned. */
  download(
    { path }: { path: string },
    headers: Record<string, string> = { authorization: `Bearer ${this.key}` },
  ) {
    return fetch(this.world.stack.url + path, { headers });
  }

  /** Waits for the end of what a run does after its own: its undos and its `finally`. */
  async cleanedUp(id: string) {
    return this.ended(await this.cleanupOf(id));
  }

  /** The id of an ended run's latest clean-up. */
  async cleanupOf(id: string): Promise<string> {
    const { run } = await this.gql('query ($id: ID!) { run(id: $id) { cleanups { id } } }', { id });
    return run.cleanups.at(-1).id;
  }

  cancel(id: string, options?: GqlOptions) {
    return this.gql('mutation ($id: ID!) { cancelRun(id: $id) { status } }', { id }, options);
  }

  async retry(id: string, fields: object = {}, options?: GqlOptions): Promise<string> {
    const query = `mutation ($id: ID!, $from: String, $fromVisit: Int, $currentVersion: Boolean, $vars: JSON, $input: JSON, $confirmed: Boolean, $basis: String, $askFirst: Boolean) {
      retryRun(id: $id, from: $from, fromVisit: $fromVisit, currentVersion: $currentVersion, vars: $vars, input: $input, confirmed: $confirmed, basis: $basis, askFirst: $askFirst) { id } }`;
    return (await this.gql(query, { id, ...fields }, options)).retryRun.id;
  }

  /** Asked before the API while waiting, as it costs a tenth as much. */
  private mayBe(condition: string, id: string): Promise<boolean> {
    return this.world.stack.database.finds(`SELECT FROM runs WHERE id = $1 AND ${condition}`, [id]);
  }

  private async stuck(id: string, options?: GqlOptions): Promise<never> {
    const run = JSON.stringify(await this.read(id, options)).slice(0, 4000);
    throw new Error(`The run did not get there: ${run}\n${this.world.stack.logs().slice(-3000)}`);
  }
}
