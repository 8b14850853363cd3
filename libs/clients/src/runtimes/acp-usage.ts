import type { Usage } from '@forge/domain';
import { z } from 'zod';
import { tokens } from './lenient';

/** Not yet in the stable protocol, though some agents send it. */
const usageSchema = z.object({
  totalTokens: tokens,
  inputTokens: tokens,
  cachedReadTokens: tokens,
  cachedWriteTokens: tokens,
  outputTokens: tokens,
  thoughtTokens: tokens,
});

/**
 * Some agents count cached and reasoning tokens apart, as the protocol means them to, and others as a part of the
 * input and output. The total tells which.
 */
export function usageOf(response: object): Usage | undefined {
  const used = z.object({ usage: usageSchema }).safeParse(response).data?.usage;
  if (!used) return undefined;
  const { inputTokens, outputTokens, thoughtTokens, totalTokens } = used;
  const cached = used.cachedReadTokens + used.cachedWriteTokens;
  const rest = totalTokens - inputTokens - outputTokens;
  const includesCached = rest === 0 || (rest === thoughtTokens && rest !== cached);
  const includesThoughts = rest === 0 || rest === cached;
  return {
    input: inputTokens + (includesCached ? 0 : cached),
    output: outputTokens + (includesThoughts ? 0 : thoughtTokens),
  };
}
