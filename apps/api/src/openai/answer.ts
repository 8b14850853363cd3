import {
  Appender,
  hasEnded,
  type Json,
  type JsonObject,
  LIMITS,
  parseJsonText,
  schemaProblems,
} from '@forge/domain';
import { followReply, type Follower, type Reply, type Run } from '@forge/services';
import type { Response } from 'express';
import { beginStream } from '../http/streams';
import { NotAnswered } from './errors';

export interface Answer {
  text: string;
  inputTokens: number;
  outputTokens: number;
}

export interface Answering {
  response: Response;
  follower: Follower;
  run: Run;
}

const NOT_STARTED: Reply = {
  status: 'queued',
  text: '',
  approvalId: null,
  error: null,
  inputTokens: 0,
  outputTokens: 0,
};

/** The run as it stands once it has ended, waits for a person, or has kept the caller waiting for long enough. */
async function lastReplyOf({ follower, run }: Answering, onText?: (text: string) => void): Promise<Reply> {
  let last = NOT_STARTED;
  let timer: NodeJS.Timeout | undefined;
  // A timer, as nothing comes while the database is away, and a client that times out would start the run again.
  const tooLong = new Promise((resolve) => (timer = setTimeout(resolve, LIMITS.completionWaitMs)));
  const follow = async (): Promise<void> => {
    for await (const reply of await followReply(follower, run.id)) {
      if (onText && reply.text !== last.text) timer?.refresh();
      last = reply;
      if (hasEnded(reply.status) || reply.approvalId) return;
      if (timer) onText?.(reply.text);
    }
  };
  try {
    await Promise.race([follow(), tooLong]);
    return last;
  } finally {
    clearTimeout(timer);
    timer = undefined;
  }
}

/** A model's reply was held to the schema in its step. Any other output has not been. */
function asJson({ text, isData }: Reply, schema: JsonObject): string {
  const spelt = parseJsonText(text);
  const readings: Json[] = isData ? [spelt ?? null] : [...(spelt === undefined ? [] : [spelt]), text];
  const fitting = readings.find((value) => schemaProblems(schema, value).length === 0);
  if (fitting !== undefined) return JSON.stringify(fitting);
  const problems = schemaProblems(schema, readings[0] ?? null).join('; ');
  throw new NotAnswered({
    code: 'invalid_output',
    message: `The run succeeded, but its output does not fit the format that was asked for: ${problems}`,
  });
}

/** The run's output, or word that it goes on without the caller. */
export async function answerOf(answering: Answering, onText?: (text: string) => void): Promise<Answer> {
  const { run, follower } = answering;
  const reply = await lastReplyOf(answering, onText);
  const { status, error, approvalId } = reply;
  const schema = run.prelude?.schema;
  if (status === 'succeeded') return { ...reply, text: schema ? asJson(reply, schema) : reply.text };
  if (hasEnded(status))
    throw new NotAnswered(error ?? { code: 'internal', message: `The run was ${status}.` });

  const { publicUrl } = follower.context.settings;
  const where = `The result will be at ${publicUrl}/runs/${run.id}`;
  const text = approvalId
    ? `This needs a person's approval, and carries on once it has been given: ${publicUrl}/inbox/${approvalId}\n\n${where}`
    : `This is still running, and carries on. ${where}`;
  // These words are not the data that was asked for.
  if (schema)
    throw new NotAnswered({ code: approvalId ? 'approval_pending' : 'still_running', message: text });
  return { ...reply, text };
}

/** Calls `begin`, and then `say` with each piece of the answer. The text that it returns is those pieces together. */
export async function streamAnswer(
  answering: Answering,
  begin: () => void,
  say: (piece: string) => void,
): Promise<Answer> {
  const { response, run } = answering;
  const appender = new Appender();
  let said = '';
  const add = (text: string, isWhole: boolean): void => {
    const piece = appender.add(text, isWhole);
    said += piece;
    // A comment keeps a proxy from taking a long step for a dead connection.
    if (piece) say(piece);
    else response.write(': waiting\n\n');
  };
  beginStream(response, 'text/event-stream');
  begin();
  // Data is sent once it is known to fit, as a draft that does not could not be taken back.
  const answer = await answerOf(answering, (text) => add(run.prelude?.schema ? '' : text, false));
  add(answer.text, true);
  return { ...answer, text: said };
}

export function secondsOf(time: Date): number {
  return Math.floor(time.getTime() / 1000);
}
