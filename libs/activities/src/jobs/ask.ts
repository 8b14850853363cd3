import { type ChatMessage, inputTokenBound, ModelError } from '@forge/clients';
import { costOf, isJsonObject, type JsonObject, type ModelDefinition } from '@forge/domain';
import { chargeBudget, type Platform, refundBudget } from '@forge/services';
import { resolveModel } from '../completions/models';
import { readReply, withSchema } from '../completions/schema';
import { tracedChat } from '../spans';

export interface Ask {
  budgetId: string;
  model: ModelDefinition;
  system: string;
  prompt: string;
  /** Of an object. */
  schema: JsonObject;
  outputTokens: number;
}

export type Asked =
  { kind: 'answer'; value: JsonObject } | { kind: 'invalid'; problems: string } | { kind: 'busy' | 'spent' };

/** One model call outside any run, paid from a budget. A call whose cost never comes back stays charged at its worst. */
export async function askOnBudget({ db, settings }: Platform, ask: Ask, signal: AbortSignal): Promise<Asked> {
  const { budgetId, schema } = ask;
  const { spec, endpoint } = resolveModel(settings, ask.model);
  const messages: ChatMessage[] = [
    { role: 'system', content: withSchema(ask.system, schema) },
    { role: 'user', content: ask.prompt },
  ];
  const maxOutputTokens = Math.min(ask.outputTokens, spec.maxOutputTokens ?? Infinity);
  const worstUsd = costOf(spec.price, { input: inputTokenBound(messages, []), output: maxOutputTokens });
  const room = await chargeBudget(db.manager, budgetId, worstUsd);
  if (room !== 'charged') return { kind: room };
  const settle = async (costUsd: number | null): Promise<void> => {
    if (worstUsd !== null && costUsd !== null) await refundBudget(db.manager, budgetId, worstUsd - costUsd);
  };
  try {
    const reply = await tracedChat({
      endpoint,
      model: spec,
      messages,
      tools: [],
      maxOutputTokens,
      signal,
      onText: () => undefined,
    });
    await settle(reply.usage && costOf(spec.price, reply.usage));
    const reading = readReply(reply, schema);
    if ('problems' in reading) return { kind: 'invalid', problems: reading.problems };
    return { kind: 'answer', value: isJsonObject(reading.value) ? reading.value : {} };
  } catch (error) {
    if (error instanceof ModelError && error.refused) await settle(0);
    throw error;
  }
}

/** The schema of a yes or no under this name. Its reason comes first, so that the model thinks before it says. */
export function verdictSchema(name: string): JsonObject {
  return {
    type: 'object',
    required: ['reason', name],
    properties: { reason: { type: 'string', description: 'One sentence' }, [name]: { type: 'boolean' } },
  };
}

/** Each part between tags of its name. An empty one is left out. */
export function tagged(parts: Record<string, string>): string {
  return Object.entries(parts)
    .flatMap(([tag, text]) => (text ? `<${tag}>\n${text}\n</${tag}>` : []))
    .join('\n\n');
}
