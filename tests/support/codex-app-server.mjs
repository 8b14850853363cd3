// Stands in for `codex app-server`, which tests/engines/codex.real.ts runs for real. Each turn asks to run one command.
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify(message));
const at = { threadId: 'thread', turnId: 'turn' };
const tell = (method, params) => send({ method, params: { ...at, ...params } });
const command = { id: 'item', type: 'commandExecution', command: 'rm -r build', cwd: '/srv' };
const usage = (inputTokens, outputTokens) => ({ inputTokens, outputTokens });
let opened = '';

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, jsonrpc } = JSON.parse(line);
  if (jsonrpc) process.exit(2);
  if (method === 'initialize') send({ id, result: { userAgent: 'stand-in/1' } });
  if (method?.startsWith('thread/')) {
    opened = `${method} ${params.developerInstructions}`;
    send({ id, result: { thread: { id: at.threadId } } });
  }
  if (method === 'turn/start') {
    send({ id, result: { turn: { id: at.turnId } } });
    tell('item/started', { item: command });
    // Its ids overlap the client's.
    send({ id, method: 'item/commandExecution/requestApproval', params: { ...at, itemId: command.id } });
  }
  if (result) {
    tell('item/completed', { item: { ...command, status: 'completed', aggregatedOutput: 'removed' } });
    tell('item/agentMessage/delta', { itemId: 'reply', delta: `${opened} ${result.decision}` });
    for (let twice = 0; twice < 2; twice++)
      tell('thread/tokenUsage/updated', { tokenUsage: { total: usage(500, 50), last: usage(20, 5) } });
    tell('turn/completed', {
      turn: { id: at.turnId, status: result.decision === 'cancel' ? 'interrupted' : 'completed' },
    });
  }
}
