import { type ChatMessage, type Completion, fitMessages } from '@forge/clients';
import { extractJson, isOpenCall, type Json, type JsonObject, LIMITS, schemaProblems } from '@forge/domain';
import { addCalls, type NewCall } from '@forge/services';
import { StepFailure } from '../failures';
import type { Performed } from '../steps/handler';
import type { Work } from '../visit/work';
import { askModel } from './ask-model';
import { modelOf } from './models';
import { NO_TOOLS, type Toolbox } from './toolbox';
import { messagesOf, turnKey, turnsOf } from './turns';

/** What is costly to make is asked for only if a model call is really needed. */
export interface Exchange {
  /** Tells this exchange's calls from the visit's others. */
  key: string;
  prompt: string;
  schema?: JsonObject;
  /** Whether its text goes to the run's readers as it comes. */
  streams: boolean;
  system: () => Promise<string>;
  toolbox?: () => Promise<Toolbox>;
  history?: (toolbox: Toolbox) => Promise<ChatMessage[]>;
}

type Reading = { value: Json } | { problems: string };

/**
 * The Completions engine. It goes on from the stored turns until the model has answered, or has asked
 * for tools, whose calls the workflow then runs, each as an activity of its own.
 */
export async function converse(work: Work, exchange: Exchange): Promise<Performed> {
  const { key, schema } = exchange;
  const stored = turnsOf(await work.calls(), key);
  const transcript: ChatMessage[] = [];
  let invalid = 0;

  /** Adds a final reply to the transcript with what is wrong with it, unless it is good. */
  const review = (completion: Completion, counts: boolean): Json | undefined => {
    const reading = read(completion, schema);
    if ('value' in reading) return reading.value;
    if (counts && ++invalid > LIMITS.schemaReAsks) {
      const message = `The model's reply did not fit the schema in ${invalid} tries: ${reading.problems}`;
      throw new StepFailure('invalid_output', message, 'retryable');
    }
    transcript.push(
      { role: 'assistant', content: completion.text, echo: completion.echo },
      {
        role: 'user',
        content: `That reply does not fit the schema: ${reading.problems}\nReply again, with only the JSON.`,
      },
    );
    return undefined;
  };

  for (const turn of stored) {
    const open = turn.calls.filter(({ status }) => isOpenCall(status));
    if (open.length > 0) return { kind: 'calls', calls: open.map(({ number }) => number) };
    if (turn.calls.length > 0) {
      transcript.push(...messagesOf(turn));
      continue;
    }
    const value = review(turn.completion, turn.source.attempt === work.ref.attempt);
    if (value !== undefined) return { kind: 'output', value };
  }

  const model = modelOf(work);
  const toolbox = (await exchange.toolbox?.()) ?? NO_TOOLS;
  const tools = toolbox.specs;
  if (tools.length > 0 && !model.spec.toolCalling) {
    throw new StepFailure(
      'model_error',
      `The step has tools, and the model ${model.spec.id} cannot call them.`,
    );
  }
  // Kept from the first turn, so that memory written meanwhile does not change it under the model.
  const system = stored[0]?.source.request.system ?? withSchema(await exchange.system(), schema);
  const history = (await exchange.history?.(toolbox)) ?? [];

  for (let turn = stored.length; ; turn++) {
    const { messages, cuts } = fitMessages({
      system,
      history,
      prompt: exchange.prompt,
      turns: transcript,
      tools,
      model: model.spec,
    });
    const request = { system: turn === 0 ? system : undefined, cuts };
    const answer = await askModel(work, {
      key: turnKey(key, turn),
      model,
      messages,
      tools,
      request,
      streams: exchange.streams,
    });
    if (answer.kind !== 'completion') return answer;

    if (answer.completion.toolCalls.length > 0)
      return planCalls(work, exchange, toolbox, turn, answer.completion);
    const value = review(answer.completion, true);
    if (value !== undefined) return { kind: 'output', value };
  }
}

/** The calls are stored in the same commit as the turn that asked for them. */
async function planCalls(
  work: Work,
  { key }: Exchange,
  toolbox: Toolbox,
  turn: number,
  { toolCalls }: Completion,
): Promise<Performed> {
  const maxTurns = work.plan.definition.limits?.maxTurns ?? LIMITS.defaultMaxTurns;
  if (turn + 1 >= maxTurns) {
    throw new StepFailure(
      'turn_limit',
      `The model still wanted tools after ${maxTurns} turns. Raise limits.maxTurns if it needs more.`,
    );
  }
  const calls: NewCall[] = [];
  for (const [index, request] of toolCalls.entries()) {
    const place = { ...(await work.newCallKey()), key: turnKey(key, turn), attempt: work.ref.attempt };
    calls.push({ ...toolbox.plan(request, index), ...place });
  }
  work.defer((tx) => addCalls(tx, calls));
  return {
    kind: 'calls',
    calls: calls.filter(({ status }) => status === 'ready').map(({ number }) => number),
  };
}

function withSchema(system: string, schema: JsonObject | undefined): string {
  if (!schema) return system;
  const order = `Give your final reply as JSON only, valid against this JSON Schema:\n${JSON.stringify(schema)}`;
  return system ? `${system}\n\n${order}` : order;
}

/** Validated here, as some providers ignore a response format. */
function read({ text, truncated }: Completion, schema: JsonObject | undefined): Reading {
  if (!schema) return { value: text };
  if (truncated) return { problems: "it was cut off at the model's output limit." };
  const value = extractJson(text);
  if (value === undefined) return { problems: 'it is not JSON.' };
  const problems = schemaProblems(schema, value);
  return problems.length > 0 ? { problems: problems.join('; ') } : { value };
}
