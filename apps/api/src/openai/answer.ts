import { Appender, hasEnded, LIMITS } from '@forge/domain';
import type { Reply, Run } from '@forge/services';
import type { Response } from 'express';
import { beginStream } from '../http/streams';
import { RunFailed } from './errors';
import type { ChatRequest } from './request';

export interface Answering {
  run: Run;
  request: ChatRequest;
  replies: AsyncGenerator<Reply>;
  publicUrl: string;
}

/** Follows the run until there is an answer: its output, or that it goes on without the caller. */
async function answerOf(
  { run, request, replies, publicUrl }: Answering,
  onText: (text: string) => void,
): Promise<{ content: string; usage: object }> {
  let deadline = Date.now() + LIMITS.completionWaitMs;
  let last: Reply | undefined;
  for await (const reply of replies) {
    if (request.stream && reply.text !== last?.text) deadline = Date.now() + LIMITS.completionWaitMs;
    last = reply;
    if (hasEnded(reply.status) || reply.approvalId || Date.now() > deadline) break;
    onText(reply.text);
  }
  const { status = 'running', text = '', error, approvalId, inputTokens = 0, outputTokens = 0 } = last ?? {};
  const usage = {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  };
  if (status === 'succeeded') return { content: text, usage };
  if (hasEnded(status)) throw new RunFailed(error ?? { code: 'internal', message: `The run was ${status}.` });
  const where = `The result will be at ${publicUrl}/runs/${run.id}`;
  const content = approvalId
    ? `This needs a person's approval, and carries on once it has been given: ${publicUrl}/inbox/${approvalId}\n\n${where}`
    : `This is still running, and carries on. ${where}`;
  return { content, usage };
}

function headOf({ run, request }: Answering, object: string): object {
  return {
    id: `chatcmpl-${run.id}`,
    object,
    created: Math.floor(run.createdAt.getTime() / 1000),
    model: request.name,
  };
}

export async function sendCompletion(response: Response, answering: Answering): Promise<void> {
  const { content, usage } = await answerOf(answering, () => undefined);
  const choice = {
    index: 0,
    message: { role: 'assistant', content, refusal: null },
    logprobs: null,
    finish_reason: 'stop',
  };
  response.json({ ...headOf(answering, 'chat.completion'), choices: [choice], usage });
}

export async function streamCompletion(response: Response, answering: Answering): Promise<void> {
  const send = (fields: object): void =>
    void response.write(
      `data: ${JSON.stringify({ ...headOf(answering, 'chat.completion.chunk'), ...fields })}\n\n`,
    );
  const choice = (delta: object, reason: string | null = null): void =>
    send({ choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }] });
  const appender = new Appender();
  const say = (text: string, isWhole: boolean): void => {
    const content = appender.add(text, isWhole);
    // A comment keeps a proxy from taking a long step for a dead connection.
    if (content) choice({ content });
    else response.write(': waiting\n\n');
  };
  beginStream(response, 'text/event-stream');
  choice({ role: 'assistant', content: '' });
  const { content, usage } = await answerOf(answering, (text) => say(text, false));
  say(content, true);
  choice({}, 'stop');
  if (answering.request.includeUsage) send({ choices: [], usage });
  response.end('data: [DONE]\n\n');
}
