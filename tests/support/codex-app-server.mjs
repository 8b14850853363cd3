// Stands in for `codex app-server`, which tests/real/codex.real.ts runs for real. The prompt "book" calls an MCP tool, and
// any other asks to run one command. It keeps its one thread in the folder SESSIONS.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify(message));
const at = { threadId: 'thread', turnId: 'turn' };
const tell = (method, params) => send({ method, params: { ...at, ...params } });
const usage = (inputTokens, outputTokens) => ({ inputTokens, outputTokens });
const instructions = join(process.env.SESSIONS, 'instructions');
let opened = '';
let onAnswer;

// Its ids overlap the client's.
let asked = 0;
function ask(method, params) {
  send({ id: asked++, method, params: { ...at, ...params } });
  return new Promise((resolve) => (onAnswer = resolve));
}

async function clean() {
  const item = { id: 'item', type: 'commandExecution', command: 'rm -r build', cwd: '/srv' };
  tell('item/started', { item });
  const { decision } = await ask('item/commandExecution/requestApproval', { itemId: item.id });
  tell('item/completed', { item: { ...item, status: 'completed', aggregatedOutput: 'removed' } });
  return `${opened} ${readFileSync(instructions, 'utf8')} ${decision}`;
}

async function book() {
  const item = { id: 'item', type: 'mcpToolCall', server: 'travel', tool: 'book', arguments: { to: 'Oslo' } };
  const elicit = async (message, fields, _meta) => {
    const requestedSchema = { type: 'object', ...fields };
    const params = { serverName: item.server, mode: 'form', message, requestedSchema, _meta };
    const { action, content } = await ask('mcpServer/elicitation/request', params);
    return `${action} ${JSON.stringify(content)}`;
  };
  tell('item/started', { item });
  const call = { codex_approval_kind: 'mcp_tool_call', tool_params: item.arguments };
  const allowed = await elicit('May it book?', { properties: {} }, call);
  const properties = { seat: { type: 'string' }, meal: { type: 'boolean', default: false } };
  const answered = await elicit('Which seat?', { properties, required: ['seat'] }, null);
  tell('item/completed', { item: { ...item, status: 'completed' } });
  return `${allowed} ${answered}`;
}

function finish(reply) {
  tell('item/agentMessage/delta', { itemId: 'reply', delta: reply });
  for (let twice = 0; twice < 2; twice++)
    tell('thread/tokenUsage/updated', { tokenUsage: { total: usage(500, 50), last: usage(20, 5) } });
  tell('turn/completed', {
    turn: { id: at.turnId, status: reply.includes('cancel') ? 'interrupted' : 'completed' },
  });
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, jsonrpc } = JSON.parse(line);
  if (jsonrpc) process.exit(2);
  if (method === 'initialize') send({ id, result: { userAgent: 'stand-in/1' } });
  if (method === 'thread/start' || method === 'thread/resume') {
    opened = method;
    // A resumed thread keeps the instructions that it began with.
    if (method === 'thread/start') writeFileSync(instructions, params.developerInstructions ?? '');
    send({ id, result: { thread: { id: at.threadId } } });
  }
  if (method === 'thread/inject_items') {
    appendFileSync(instructions, ` ${params.items[0].content[0].text}`);
    send({ id, result: {} });
  }
  if (method === 'turn/start') {
    send({ id, result: { turn: { id: at.turnId } } });
    void (params.input[0].text === 'book' ? book() : clean()).then(finish);
  }
  if (result) onAnswer(result);
}
