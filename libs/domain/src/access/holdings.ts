/** What a member or a service account can leave behind. A `mention` is a definition that names them, or a credential that they connected. */
export const HOLDING_KINDS = [
  'definition',
  'trigger',
  'embed',
  'key',
  'run',
  'bulkOperation',
  'approval',
  'issue',
  'mention',
] as const;
export type HoldingKind = (typeof HOLDING_KINDS)[number];
