import { RESERVED_NAME } from '../definitions/fields';

/** Forge, the console's own chat, wherever an agent's name goes. No definition can take it. */
export const COPILOT = RESERVED_NAME;

/** What a person has chosen for one conversation with Forge. */
export interface CopilotSettings {
  /** Null for the workspace's default. */
  model: string | null;
  servers: string[];
  collections: string[];
}

/** The built-in agent's row has its workspace's id, so that telling its runs from others takes no join. */
export function isCopilotRun(run: { workspaceId: string; rootDefinitionId: string }): boolean {
  return run.rootDefinitionId === run.workspaceId;
}

/** The kinds of definition that Forge can write. */
export const COPILOT_KINDS = [
  'agent',
  'workflow',
  'skill',
  'plugin',
  'embed',
  'schedule',
  'config',
  'budget',
] as const;
export type CopilotKind = (typeof COPILOT_KINDS)[number];
