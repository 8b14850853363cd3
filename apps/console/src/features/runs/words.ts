import type { RunTrigger } from '@forge/domain';
import { formatCount } from '../../ui/format';

/** No event says that the last worker has died, or that a child run has spent more. */
export const OPEN_RUN_POLL_MS = 5000;

export const TRIGGERS: Record<RunTrigger, string> = {
  manual: 'Started by hand',
  chat: 'A reply in a conversation',
  retry: 'A retry of an earlier run',
  run: 'Started by another run',
  part: 'A block or a branch of a run',
  cleanup: 'The undo and finally of a run that has ended',
  schedule: 'Started by a schedule',
  issue: 'Started by assigning an issue',
  embed: 'A reply to a visitor of an embed',
  api: 'Started through /v1/chat/completions',
  evaluation: 'A case of an evaluation',
  replay: 'A replay of a real run, in which nothing was sent',
  trial: 'A try of one step, with no side effects',
  webhook: 'Started by a webhook',
  mailbox: 'Started by a mail',
};

export function formatTokens(usage: { inputTokens: number | null; outputTokens: number | null }): string {
  return `${formatCount(usage.inputTokens ?? 0)} in, ${formatCount(usage.outputTokens ?? 0)} out`;
}
