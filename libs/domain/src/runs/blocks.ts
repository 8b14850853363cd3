import type { JsonObject } from '../values/json';
import { firstLine } from '../values/text';
import type { ApprovalCard } from './approvals';

/** A runtime has paused its agent, and asks whether it may go on. */
export interface Block {
  /** Unique within its turn. */
  id: string;
  action: 'command' | 'files' | 'tool' | 'answer';
  /** The command, the files, the tool, or the MCP server that wants an answer. Absent if the runtime did not say. */
  subject?: string;
  cwd?: string;
  reason?: string;
  args?: JsonObject;
  /** The JSON Schema of values that are to go with the approval. */
  form?: JsonObject;
  /** How long the runtime waits for the answer. Default: for ever. */
  waitMs?: number;
  /** By the runtime's clock. */
  askedAt?: number;
  /** An answer cannot name the request that it is for. */
  unnamed?: boolean;
  /** Earlier commands that may still be waiting, one of which would then get the answer instead. */
  rivals?: string[];
}

const ACTIONS: Record<Block['action'], string> = {
  command: 'run a command',
  files: 'change files',
  tool: 'use a tool',
  answer: 'answer an MCP server',
};

const UNSEEN =
  'The runtime did not say which. Look there before you approve: it will be allowed, whatever it is.';
const RIVALLED =
  'This runtime gives an approval to the oldest command that is still waiting, which can be any of these.';

/** The question that a block puts to a person. */
export function describeBlock(agent: string, block: Block): { summary: string; card: ApprovalCard } {
  const { action, subject, cwd, reason, args, rivals = [] } = block;
  const need = `${agent} needs permission to ${ACTIONS[action]}`;
  const own = action === 'command' ? { command: subject, cwd, args } : { tool: subject, args };
  const remarks = [reason, subject === undefined && UNSEEN, rivals.length > 0 && RIVALLED].filter(Boolean);
  return {
    summary: firstLine(subject === undefined ? need : `${need}: ${subject}`),
    card: {
      message: [`${need}.`, ...remarks].join('\n'),
      previews: action === 'answer' ? [] : [...rivals.map((command) => ({ command })), own],
    },
  };
}
