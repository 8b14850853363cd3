export const agent = { kind: 'agent', tools: ['billing/*'] };
/** Asks for these calls, then replies with their results. */
export const calling =
  (...toolCalls: { name: string; args?: unknown }[]) =>
  ({ toolResults }: { toolResults: string[] }) =>
    toolResults.join(' | ') || { toolCalls };
