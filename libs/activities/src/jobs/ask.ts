import { fitMessages, inputTokenBound, longestReply, ModelError } from '@forge/clients';
import { costOf, isJsonObject, type JsonObject, type Usage, worstCostOf } from '@forge/domain';
import type { AvailableModel, Platform } from '@forge/services';
import { chargeSharedCap, refundSharedCap } from '@forge/services/journal';
import { type OutsideCall, paidChat, withChatModel } from '../completions/outside-run';
import { readReply, withSchema } from '../completions/schema';

export interface Ask extends OutsideCall {
  sharedCapId: string;
  system: string;
  prompt: string;
  /** Of an object. */
  schema: JsonObject;
  outputTokens: number;
}

type Asked =
  { kind: 'answer'; value: JsonObject } | { kind: 'invalid'; problems: string } | { kind: 'busy' | 'spent' };

/** Reasoning counts as output, so a reply that was cut is asked for once more with this many times the room. */
const ROOM_TO_REASON = 10;

/** One model call outside any run, paid from a shared cap. A call whose cost never comes back stays charged at its worst. */
export async function askWithinCap(platform: Platform, ask: Ask, signal: AbortSignal): Promise<Asked> {
  for (const outputTokens of [ask.outputTokens, ask.outputTokens * ROOM_TO_REASON]) {
    const asked = await withChatModel(platform, ask, (model) =>
      askOnce(platform, { ...ask, outputTokens }, model, signal),
    );
    if (asked.kind !== 'cut') return asked;
  }
  return { kind: 'invalid', problems: "it was cut off at the model's output limit." };
}

async function askOnce(
  platform: Platform,
  ask: Ask,
  { definition, spec, open }: AvailableModel,
  signal: AbortSignal,
): Promise<Asked | { kind: 'cut' }> {
  const { db } = platform;
  const { sharedCapId, schema, prompt } = ask;
  const system = withSchema(ask.system, schema);
  // The model sees all of the prompt, or this throws and says that it cannot fit.
  const { messages } = fitMessages({ system, prompt, history: [], rounds: [], tools: [], model: spec });
  const maxOutputTokens = Math.min(ask.outputTokens, longestReply(spec, messages, []));
  const worstUsd = worstCostOf(spec.price, { input: inputTokenBound(messages, []), output: maxOutputTokens });
  const room = await chargeSharedCap(db.manager, sharedCapId, worstUsd);
  if (room !== 'charged') return { kind: room };
  const settle = async (usage: Usage | null | undefined): Promise<void> => {
    const costUsd = usage ? costOf(spec.price, usage) : null;
    if (worstUsd !== null && costUsd !== null)
      await refundSharedCap(db.manager, sharedCapId, worstUsd - costUsd);
  };
  try {
    const reply = await paidChat(platform, ask, {
      endpoint: await open(),
      model: spec,
      messages,
      tools: [],
      params: definition.params,
      schema,
      maxOutputTokens,
      signal,
      onText: () => undefined,
    });
    await settle(reply.usage);
    const reading = readReply(reply, schema);
    if ('problems' in reading) return { kind: 'invalid', problems: reading.problems };
    return { kind: 'answer', value: isJsonObject(reading.value) ? reading.value : {} };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    await settle(error.details.refused ? { input: 0, output: 0 } : error.details.partial?.usage);
    if (error.fault === 'cut') return { kind: 'cut' };
    if (error.fault === 'empty') return { kind: 'invalid', problems: 'it was empty.' };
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
