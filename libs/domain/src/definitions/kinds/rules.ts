import type { Role } from '../../access/roles';

// Apart from the schemas, so that the command and the console's first page can know the kinds without loading them.

interface KindRules {
  writer: Role | 'operator';
  /** Its page in the console, with `:name` for its name. */
  page: string;
  /** As it reads in a sentence. Default: the kind. */
  noun?: string;
  /** Connects Forge to something outside, or says who is who or what may be spent, so an import never writes it and it is always trusted. */
  connection?: true;
  /** Its tools are named `NAME/TOOL`. It has a line in the activities' `tools/sources.ts`. */
  offersTools?: true;
  /** An admin marks its versions as trusted, one by one. */
  trustable?: true;
  /** A version of it can be saved as a draft, which only a run that asks for drafts gets. */
  draftable?: true;
  /** Nothing that is live uses it, so it is saved outright among drafts, and may name what is only a draft. */
  triesDrafts?: true;
  /** If given, the only fields beyond the header that anyone below admin may read. */
  publicFields?: string[];
  /** What else happens when it is deleted. */
  onDelete?: string;
}

const rules = {
  provider: { writer: 'admin', connection: true, page: '/settings/models', publicFields: ['api'] },
  model: { writer: 'admin', connection: true, page: '/settings/models' },
  credential: {
    writer: 'admin',
    connection: true,
    page: '/settings/credentials/:name',
    publicFields: ['grant', 'preset', 'hosts', 'scopes', 'allowUntrusted'],
    onDelete: 'Forge forgets its tokens.',
  },
  mcpServer: {
    // Some are the operator's alone: see `connections/servers.ts` in the services.
    writer: 'admin',
    connection: true,
    offersTools: true,
    page: '/settings/tools/:name',
    noun: 'MCP server',
    publicFields: ['allowUntrusted', 'tools'],
  },
  api: {
    writer: 'admin',
    connection: true,
    offersTools: true,
    page: '/settings/apis/:name',
    noun: 'API',
    publicFields: ['allowUntrusted', 'tools'],
  },
  runtime: {
    writer: 'operator',
    connection: true,
    page: '/settings/runtimes',
    publicFields: ['type', 'allowUntrusted'],
  },
  channel: {
    writer: 'admin',
    connection: true,
    page: '/settings/channels',
    publicFields: ['type', 'allowUntrusted'],
  },
  group: {
    writer: 'admin',
    connection: true,
    page: '/settings/groups',
    onDelete: 'An open approval that too few people can then decide goes to the admins.',
  },
  database: {
    writer: 'admin',
    connection: true,
    offersTools: true,
    page: '/settings/databases/:name',
    publicFields: ['readOnly', 'limits', 'allowUntrusted', 'tools'],
  },
  config: { writer: 'builder', page: '/configs/:name', trustable: true, draftable: true },
  plugin: {
    writer: 'builder',
    page: '/plugins/:name',
    onDelete: 'Its agents, workflows and skills go with it.',
  },
  skill: { writer: 'builder', page: '/skills/:name', trustable: true, draftable: true },
  collection: {
    writer: 'builder',
    page: '/knowledge/:name',
    onDelete: 'Its documents and its golden set go with it.',
  },
  agent: { writer: 'builder', page: '/agents/:name', trustable: true, draftable: true },
  workflow: { writer: 'builder', page: '/workflows/:name', trustable: true, draftable: true },
  schedule: {
    writer: 'builder',
    page: '/schedules/:name',
    onDelete: 'Its history and its ended runs go with it, and the audit log stays.',
  },
  webhook: { writer: 'builder', page: '/webhooks/:name', onDelete: 'Its address stops working at once.' },
  mailbox: {
    writer: 'builder',
    page: '/mailboxes/:name',
    onDelete: 'Its log goes with it. The mail stays on its server.',
  },
  embed: { writer: 'builder', page: '/embeds/:name', onDelete: 'It stops on every site at once.' },
  evaluation: { writer: 'builder', page: '/evaluations/:name', triesDrafts: true },
  budget: {
    writer: 'admin',
    connection: true,
    page: '/settings/budgets',
    publicFields: ['spendUsd', 'per'],
    onDelete: 'It stops holding spend back at once.',
  },
} satisfies Record<string, KindRules>;

export type DefinitionKind = keyof typeof rules;
export const KIND_RULES: Record<DefinitionKind, KindRules> = rules;
export const DEFINITION_KINDS = Object.keys(rules) as DefinitionKind[];

export const DRAFTABLE_KINDS = DEFINITION_KINDS.filter((kind) => KIND_RULES[kind].draftable);

export type ToolSourceKind = {
  [K in DefinitionKind]: (typeof rules)[K] extends { offersTools: true } ? K : never;
}[DefinitionKind];

export function offersTools(kind: string): kind is ToolSourceKind {
  return rulesOf(kind)?.offersTools === true;
}

/** The namespace of every kind that offers tools. Stored definitions and runs' pins hold it under this name. */
export const TOOL_SOURCES = 'mcpServer';

/** Where a name is unique. Agents and workflows share one, and so does all that offers tools. */
export type Namespace =
  Exclude<DefinitionKind, 'agent' | 'workflow' | ToolSourceKind> | 'runnable' | typeof TOOL_SOURCES;

export function namespaceOf(kind: DefinitionKind): Namespace {
  if (offersTools(kind)) return TOOL_SOURCES;
  return kind === 'agent' || kind === 'workflow' ? 'runnable' : kind;
}

/** Undefined for what a definition can refer to but is no kind: a secret, or `runnable`. */
export function rulesOf(kind: string): KindRules | undefined {
  return KIND_RULES[kind as DefinitionKind];
}

/** A kind, a namespace or `secret`, as it reads in a sentence. */
export function nounOf(kind: string): string {
  return kind === 'runnable' ? 'agent or workflow' : (rulesOf(kind)?.noun ?? kind);
}

export function pathOfDefinition({ kind, name }: { kind: DefinitionKind; name: string }): string {
  return rules[kind].page.replace(':name', () => name);
}
