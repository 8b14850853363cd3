/** Those of Forge's workspace tools that an agent can be given, under `forge/`. */
export const AGENT_TOOLS = [
  'list_issues',
  'get_issue',
  'create_issue',
  'update_issue',
  'assign_issue',
  'comment_on_issue',
  'list_definitions',
  'get_definition',
  'list_runs',
  'get_run',
  'start_run',
  'cancel_run',
] as const;

/** An MCP server of the same name as one of these groups takes its place. */
export const BUILT_IN_TOOLS = [
  'web/fetch',
  'web/search',
  'files/save',
  'files/read',
  'chart/render',
  ...AGENT_TOOLS.map((name) => `forge/${name}` as const),
] as const;
export type BuiltInToolName = (typeof BUILT_IN_TOOLS)[number];

/** Whether it names one of them, or a group as `web/*`. */
export function isBuiltInTool(name: string): boolean {
  return BUILT_IN_TOOLS.some((tool) => name === tool || name === tool.replace(/\/.*/, '/*'));
}
