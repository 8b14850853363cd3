// An ACP agent on the official SDK. It keeps its sessions in the folder SESSIONS, and does what its prompt's last word says.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';

const fileOf = (name) => join(process.env.SESSIONS, name);
const log = (line) => appendFileSync(fileOf('log'), `${line}\n`);
const heardIn = (sessionId) =>
  readFileSync(fileOf(sessionId), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const say = (client, sessionId, text) =>
  client.notify('session/update', {
    sessionId,
    update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
  });

async function deploy(client, sessionId) {
  const toolCall = {
    toolCallId: 'one',
    title: 'Deploy',
    kind: 'execute',
    rawInput: { command: 'make deploy' },
  };
  // As opencode does, it announces the call before it has the arguments.
  for (const update of [
    { ...toolCall, sessionUpdate: 'tool_call', status: 'pending', rawInput: {} },
    { ...toolCall, sessionUpdate: 'tool_call_update', status: 'in_progress' },
  ])
    await client.notify('session/update', { sessionId, update });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
    kind,
    name: kind,
    optionId: `the ${kind}`,
  }));
  const { outcome } = await client.request('session/request_permission', { sessionId, toolCall, options });
  log(outcome.optionId ?? outcome.outcome);
  if (outcome.outcome === 'cancelled') return 'cancelled';
  await client.notify('session/update', {
    sessionId,
    update: { sessionUpdate: 'tool_call_update', toolCallId: 'one', status: 'completed', rawOutput: 'live' },
  });
  await say(client, sessionId, 'Deployed.');
  return 'end_turn';
}

agent({ name: 'test-agent' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: 'test-agent', version: '1.0' },
    agentCapabilities: { loadSession: true },
  }))
  .onRequest('session/new', () => {
    const sessionId = randomUUID();
    appendFileSync(fileOf(sessionId), '');
    return { sessionId };
  })
  .onRequest('session/load', async ({ params: { sessionId }, client }) => {
    if (!existsSync(fileOf(sessionId))) throw RequestError.resourceNotFound(sessionId);
    await say(client, sessionId, 'A replayed reply.');
    return {};
  })
  .onNotification('session/cancel', () => log('cancel'))
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const [{ text }] = prompt;
    appendFileSync(fileOf(sessionId), `${JSON.stringify(text)}\n`);
    if (text.endsWith('deploy')) return { stopReason: await deploy(client, sessionId) };
    if (text.endsWith('crash')) {
      console.error('Out of memory');
      process.exit(3);
    }
    await say(
      client,
      sessionId,
      JSON.stringify(text.endsWith('environment') ? process.env : heardIn(sessionId)),
    );
    const usage = { inputTokens: 10, cachedReadTokens: 90, outputTokens: 5, totalTokens: 105 };
    return { stopReason: 'end_turn', usage };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
