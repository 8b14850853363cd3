import { COPILOT, type JsonObject } from '@forge/domain';
import { type OfferedTool, PROPOSING_TOOLS, toolsFor } from '@forge/services';
import { z } from 'zod';
import type { CallSpec } from '../calls/own-call';
import { unlessDry } from '../calls/stubs';
import type { Entry } from '../completions/toolbox';
import { asStepFailure } from '../failures';
import { findTools } from '../tools/tools';
import type { Work } from '../work/work';

/** The model sees them by their bare names. */
function entryOf(
  name: string,
  { description, args }: { description: string; args: z.ZodType },
  { type, ...call }: Pick<CallSpec, 'gate' | 'repeatable'> & { type: 'attachedTool' | 'proposal' },
): Entry {
  return {
    spec: { name, description, inputSchema: z.toJSONSchema(args, { io: 'input' }) as JsonObject },
    call: (given) => ({
      ...call,
      kind: 'tool',
      name: `${COPILOT}/${name}`,
      request: { type, args: given },
    }),
  };
}

/** Whatever is not read-only asks first, at every call. */
export function copilotEntries(work: Work): Entry[] {
  return [
    ...toolsFor('copilot').map(([name, tool]) => {
      const gate = unlessDry(work, tool.readOnly ? 'none' : 'ask', tool);
      return entryOf(name, tool, { gate, repeatable: tool.readOnly, type: 'attachedTool' });
    }),
    // Each commits with its record, so its outcome is never unknown.
    ...[...PROPOSING_TOOLS].map(([name, tool]) =>
      entryOf(name, tool, { gate: 'ask', repeatable: true, type: 'proposal' }),
    ),
  ];
}

/** The tools of the attached servers. One that is down, or no longer allowed, costs the person a notice and not the reply. */
export async function attachedServerTools(work: Work, allowed: string[]): Promise<OfferedTool[]> {
  const { runId, visit, item } = work.ref;
  const found: OfferedTool[] = [];
  for (const server of allowed) {
    try {
      found.push(...(await findTools(work, [server])));
    } catch (error) {
      const failure = asStepFailure(error);
      if (!failure) throw error;
      const why = failure.failure.code === 'not_allowed' ? 'is no longer allowed' : 'could not be reached';
      const message = `The MCP server ${server.slice(0, -2)} ${why}, so Forge did not use it.`;
      work.defer((tx) => tx.emit(runId, { type: 'notice', visit, item, message }));
    }
  }
  return found;
}
