import type { Scene } from '../support/scene';
import type { GqlOptions } from '../support/stack';

const ISSUE = `id number title body status priority author { name } assignee { kind name handle }
  run { id status trigger dispatchPath currentStep inputTokens outputTokens costUsd waitingFor { kind message } }`;
const ENTRY = 'kind text value runId author { name } actingFor { name } assignee { name }';

const TYPES: Record<string, string> = {
  id: 'ID!',
  runId: 'ID',
  status: 'IssueStatus',
  priority: 'IssuePriority',
  failed: 'Boolean',
  inputTokens: 'Float',
  outputTokens: 'Float',
  costUsd: 'Float',
};

/** A scene's issues, as the operator or as the holder of a key. */
export class Tracker {
  constructor(
    private readonly scene: Scene,
    private readonly options?: GqlOptions,
  ) {}

  as = ({ key }: { key: string }) => new Tracker(this.scene, { key });
  create = (fields: object = {}) => this.mutate('createIssue', { title: 'Fix the invoice', ...fields });
  update = (id: string, fields: object) => this.mutate('updateIssue', { id, ...fields });
  assign = (id: string, assignee?: string) =>
    this.mutate('assignIssue', { id, ...(assignee && { assignee }) });
  comment = (id: string, text: string) => this.mutate('commentOnIssue', { id, text });
  claim = (id: string) => this.mutate('claimIssue', { id });
  report = (id: string, fields: object = {}) => this.mutate('reportProgress', { id, ...fields });
  complete = (id: string, fields: object) => this.mutate('completeIssue', { id, ...fields });

  /** With its `activity`, oldest first, and the `summaries` among that. */
  async read(id: string) {
    const query = `query ($id: ID!) { issue(id: $id) { ${ISSUE} } issueActivity(id: $id) { nodes { ${ENTRY} } } }`;
    const { issue, issueActivity } = await this.scene.gql(query, { id }, this.options);
    const activity = issueActivity.nodes.toReversed();
    return { ...issue, activity, summaries: activity.filter(({ kind }: any) => kind === 'summary') };
  }

  /** `filter` is GraphQL arguments. */
  async titles(filter: string): Promise<string[]> {
    const { issues } = await this.scene.gql(`{ issues(${filter}) { nodes { title } } }`, {}, this.options);
    return issues.nodes.map(({ title }: any) => title);
  }

  async keyFor(agent: string, role = 'member'): Promise<{ key: string }> {
    const query = 'mutation ($input: CreateApiKeyInput!) { createApiKey(input: $input) { key } }';
    return (await this.scene.gql(query, { input: { label: agent, role, agent } }, this.options)).createApiKey;
  }

  private async mutate(name: string, args: object) {
    const keys = Object.keys(args);
    const declared = keys.map((key) => `$${key}: ${TYPES[key] ?? 'String!'}`).join(' ');
    const passed = keys.map((key) => `${key}: $${key}`).join(' ');
    const query = `mutation (${declared}) { issue: ${name}(${passed}) { ${ISSUE} } }`;
    return (await this.scene.gql(query, args, this.options)).issue;
  }
}

export function refusal(code: string, text = '') {
  return { code, message: expect.stringContaining(text) };
}
