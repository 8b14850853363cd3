import { type ChatMessage, type Completion, fitMessages, ModelError } from '@forge/clients';
import { costOf, type FailedVerdict, LIMITS } from '@forge/domain';
import {
  type Account,
  type AvailableModel,
  type Context,
  endGeneration,
  type Generation,
  type GenerationBrief,
  type GenerationRound,
  GENERATION_TOO_SLOW,
  ModelBusy,
  openGeneration,
  type Platform,
  reviewDraft,
  updateGeneration,
} from '@forge/services';
import { paidChat, withChatModel } from '../completions/outside-run';
import { asStepFailure, UNEXPLAINED } from '../failures';
import { ENDED } from '../harness';
import { writeBrief } from './brief';
import { GUIDE } from './guide';

const SHOW_EVERY_MS = 250;

export type DraftVerdict = { kind: 'again' } | { kind: 'wait'; forMs: number } | FailedVerdict | typeof ENDED;

/** Takes a generation one stage on from what is stored: the brief, or one draft and its review. */
export async function advanceGeneration(
  platform: Platform,
  id: string,
  signal: AbortSignal,
): Promise<DraftVerdict> {
  const open = await openGeneration(platform, id);
  if (!open) return ENDED;
  const { ctx, generation } = open;
  try {
    if (generation.brief) return await draftOnce(ctx, generation, generation.brief, signal);
    await updateGeneration(ctx, id, { stage: 'gathering' });
    await updateGeneration(ctx, id, { stage: 'drafting', brief: await writeBrief(ctx, generation) });
    return { kind: 'again' };
  } catch (error) {
    if (error instanceof ModelBusy) return { kind: 'wait', forMs: error.waitMs };
    const failure = signal.aborted ? undefined : asStepFailure(error);
    if (!failure) throw error;
    await updateGeneration(ctx, id, { error: failure.failure.message, partial: null });
    return { kind: 'failed', fault: failure.fault, retryAfterMs: failure.retryAfterMs };
  }
}

/** With the error that it last recorded, unless its time ran out. */
export async function failGeneration(platform: Platform, id: string, timedOut: boolean): Promise<void> {
  const recorded = (await openGeneration(platform, id))?.generation.error;
  const error = timedOut ? GENERATION_TOO_SLOW : (recorded ?? UNEXPLAINED);
  await endGeneration(platform, id, { stage: 'failed', error });
}

function accountFor({ workspaceId, userId }: Generation): Account {
  return { workspaceId, purpose: 'generation', privateTo: userId };
}

/** A reply that was cut off is a round like any other, after which the model is asked for a shorter one. */
async function write(
  ctx: Context,
  generation: Generation,
  { prompt }: GenerationBrief,
  { definition: { params }, spec, open }: AvailableModel,
  signal: AbortSignal,
): Promise<{ text: string; isCut: boolean; costUsd: number | null }> {
  const { id } = generation;
  const rounds = generation.rounds.slice(-1).flatMap(messagesOf);
  const { messages } = fitMessages({ system: GUIDE, history: [], prompt, rounds, tools: [], model: spec });
  const endpoint = await open();
  let isCut = false;
  const { text, usage } = await showing(ctx, id, (onText) =>
    paidChat(ctx, accountFor(generation), {
      endpoint,
      model: spec,
      messages,
      tools: [],
      params,
      signal,
      onText,
    }),
  ).catch((error: unknown) => {
    if (!(error instanceof ModelError && error.fault === 'cut' && error.details.partial)) throw error;
    isCut = true;
    return error.details.partial;
  });
  return { text, isCut, costUsd: usage && costOf(spec.price, usage) };
}

async function draftOnce(
  ctx: Context,
  generation: Generation,
  brief: GenerationBrief,
  signal: AbortSignal,
): Promise<DraftVerdict> {
  const { id, model } = generation;
  const reply = await withChatModel(
    ctx,
    { ...accountFor(generation), holder: `generation:${id}`, model },
    (available) => write(ctx, generation, brief, available, signal),
  );

  const { draft, problems } = reply.isCut
    ? { draft: undefined, problems: ['It was cut off at the limit on output. Write a shorter one.'] }
    : await reviewDraft(ctx, reply.text, brief);
  const rounds = [...generation.rounds, { reply: reply.text, problems, costUsd: reply.costUsd }];
  if (!draft && rounds.length < LIMITS.generationRounds) {
    await updateGeneration(ctx, id, { stage: 'repairing', rounds, partial: null, error: null });
    return { kind: 'again' };
  }
  const error = `The model wrote no valid agent in ${rounds.length} tries. The last had: ${problems.join('; ')}`;
  await endGeneration(
    ctx,
    id,
    draft ? { stage: 'succeeded', rounds, draft, error: null } : { stage: 'failed', rounds, error },
  );
  return ENDED;
}

function messagesOf({ reply, problems }: GenerationRound): ChatMessage[] {
  const list = problems.map((problem) => `- ${problem}`).join('\n');
  return [
    { role: 'assistant', content: reply },
    {
      role: 'user',
      content: `That definition has problems:\n${list}\nReply with all of it again, corrected.`,
    },
  ];
}

/** Stores the text so far as it comes, for whoever is watching. */
async function showing(
  ctx: Context,
  id: string,
  ask: (onText: (delta: string) => void) => Promise<Completion>,
): Promise<Completion> {
  let [text, shown] = ['', ''];
  let writing: Promise<unknown> = Promise.resolve();
  const show = async (): Promise<void> => {
    if (text !== shown) await updateGeneration(ctx, id, { partial: (shown = text) });
  };
  // A write that fails loses only a glimpse.
  const timer = setInterval(() => void (writing = writing.then(show).catch(() => undefined)), SHOW_EVERY_MS);
  try {
    return await ask((delta) => (text += delta));
  } finally {
    clearInterval(timer);
    await writing;
  }
}
