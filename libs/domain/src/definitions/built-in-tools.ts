/** An MCP server of the same name as one of these groups takes its place. */
export const BUILT_IN_TOOLS = [
  'web/fetch',
  'web/search',
  'files/save',
  'files/read',
  'chart/render',
] as const;
export type BuiltInToolName = (typeof BUILT_IN_TOOLS)[number];

/** Whether it names one of them, or a group as `web/*`. */
export function isBuiltInTool(name: string): boolean {
  return BUILT_IN_TOOLS.some((tool) => name === tool || name === tool.replace(/\/.*/, '/*'));
}
