import type { RunTrigger } from '@forge/domain';

export const AGES: Record<string, string> = {
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
};

/** By their names in the address. */
export const FILTER_NAMES: Record<string, string> = {
  label: 'Label',
  error: 'Error code',
  step: 'Failed step',
  trigger: 'Trigger',
  version: 'Version',
  since: 'From',
  until: 'Until',
  cause: 'Cause',
  status: 'Status',
  failure: 'Failure',
  conversationId: 'Conversation',
  threadId: 'Conversation',
  issueId: 'Issue',
  parentId: 'Started by the run',
};

export const SWITCHES: Record<string, string> = {
  topLevel: 'Not started by another run',
  nested: 'Also those started by another run',
};

export const TRIGGER_NAMES: Partial<Record<RunTrigger, string>> = {
  manual: 'By hand',
  schedule: 'Schedule',
  webhook: 'Webhook',
  mailbox: 'Mail',
  chat: 'Chat',
  embed: 'Embed',
  api: 'OpenAI-compatible endpoint',
  issue: 'Issue',
  retry: 'Retry',
  run: 'Another run',
  evaluation: 'Evaluation',
};
