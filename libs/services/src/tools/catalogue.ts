import { definitionTools } from './definitions';
import { handoffTools } from './handoff';
import { issueTools } from './issues';
import { libraryTools } from './library';
import { recoveryTools } from './recovery';
import { referenceTools } from './reference';
import { replayTools } from './replays';
import { runTools } from './runs';
import type { ForgeTool, ToolAudience } from './tool';

/** None decides an approval or reads a secret, and none ever may. */
export const FORGE_TOOLS = {
  ...issueTools,
  ...handoffTools,
  ...definitionTools,
  ...runTools,
  ...recoveryTools,
  ...libraryTools,
  ...replayTools,
  ...referenceTools,
};

export function toolsFor(audience: ToolAudience): [name: string, tool: ForgeTool][] {
  return Object.entries(FORGE_TOOLS).filter(([, tool]) => tool.audiences.includes(audience));
}
