import { once } from 'node:events';
import { type JsonObject, LIMITS } from '@forge/domain';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { type McpTestServer, type RecordedCall, startMcpServer } from '../../../../tests/support/mcp-server';
import { until } from '../../../../tests/support/until';
import { type McpCall, McpFailure, McpPool } from '..';

const TOKEN = 'a-secret-token';
const never = () => new AbortController().signal;
const TOOLS = {
  echo: ({ text }: any) => text,
  answer: (result: any) => result,
  big: ({ bytes }: any) => 'x'.repeat(bytes),
  hang: (_args: unknown, { signal }: RecordedCall) => once(signal, 'abort'),
  fail: () => Promise.reject(new Error('No such order')),
  reject: () => Promise.reject(new McpError(ErrorCode.InvalidParams, 'amount is required')),
};

let pool: McpPool;
let server: McpTestServer;

async function serve(...args: Parameters<typeof startMcpServer>): Promise<void> {
  await server.close();
  server = await startMcpServer(...args);
}

beforeEach(async () => {
  pool = new McpPool();
  server = await startMcpServer(TOOLS);
});
afterEach(async () => {
  await pool.close();
  await server.close();
});

const target = (token = TOKEN) => ({ url: server.url, headers: { authorization: `Bearer ${token}` } });
const list = () => pool.listTools('workspace', target(), never());
const call = (name: string, args: JsonObject = {}, options: Partial<McpCall> = {}) =>
  pool.callTool('workspace', target(), { name, args, signal: never(), timeoutMs: 60_000, ...options });
const count = (method: string) => server.methods.filter((each) => each === method).length;

async function failureOf(attempt: Promise<unknown>): Promise<McpFailure> {
  const error = await attempt.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(McpFailure);
  return error as McpFailure;
}

describe('the tool list', () => {
  it.each([false, true])('is read through all its pages (the last points back: %s)', async (loopPages) => {
    await serve(TOOLS, { pageSize: 2, loopPages });
    expect((await list()).map(({ name }) => name)).toEqual(Object.keys(TOOLS));
    expect(count('tools/list')).toBe(3);
  });

  it('keeps each schema intact, and says what is read-only', async () => {
    const inputSchema = {
      type: 'object',
      properties: { to: { $ref: '#/$defs/id' } },
      $defs: { id: { anyOf: [{ type: 'integer' }] } },
    };
    await serve({
      look: { handler: () => '', description: 'Looks', inputSchema, readOnly: true },
      pay: () => '',
    });
    expect(await list()).toEqual([
      { name: 'look', description: 'Looks', inputSchema, readOnly: true },
      expect.objectContaining({ name: 'pay', readOnly: false }),
    ]);
  });

  it('is reused for a while, then read again', async () => {
    await list();
    await list();
    expect(count('tools/list')).toBe(1);
    await pool.close();
    pool = new McpPool({ listCacheMs: 0 });
    await list();
    await list();
    expect(count('tools/list')).toBe(3);
  });

  it('fails without quoting the credentials', async () => {
    const broken = {
      get look(): never {
        throw new Error(`The token ${TOKEN} has expired`);
      },
    };
    await serve(broken);
    expect((await failureOf(list())).message).toMatch(/^Cannot list .*The token \[redacted\] has expired$/);
  });
});

describe('a result', () => {
  it('comes from exactly the arguments and headers given', async () => {
    const text = '5" \\ $& {{y}} \0 🙂';
    expect(await call('echo', { text })).toEqual({ isError: false, text, structured: undefined, media: [] });
    expect(server.calls).toMatchObject([{ args: { text }, headers: target().headers }]);
  });

  it.each([
    ['fail', 'No such order'],
    ['reject', 'amount is required'],
    ['missing', 'Unknown tool: missing'],
  ])('of %s is an error for the model to read', async (name, text) => {
    expect(await call(name)).toMatchObject({ isError: true, text: expect.stringContaining(text) });
  });

  it('sorts its blocks into text and media', async () => {
    const content = [
      { type: 'text', text: 'One' },
      { type: 'image', data: 'AAAA', mimeType: 'image/png' },
      { type: 'resource', resource: { uri: 'file:///a.txt', text: 'Two' } },
      { type: 'resource', resource: { uri: 'file:///b.pdf', blob: 'BBBB', mimeType: 'application/pdf' } },
      { type: 'resource_link', name: 'Report', uri: 'file:///c' },
    ];
    expect(await call('answer', { content } as JsonObject)).toMatchObject({
      text: 'One\nTwo\nReport: file:///c',
      media: [
        { mimeType: 'image/png', base64: 'AAAA' },
        { name: 'a.txt', mimeType: 'text/plain', base64: btoa('Two') },
        { name: 'b.pdf', mimeType: 'application/pdf', base64: 'BBBB' },
      ],
    });
  });

  it('keeps structured content, and the digits of a 64-bit id', async () => {
    expect(await call('answer', { content: [], structuredContent: { n: 1 } })).toMatchObject({
      text: '{"n":1}',
      structured: { n: 1 },
    });
    const text = '{"id":12345678901234567891}';
    const result = await call('answer', {
      content: [{ type: 'text', text }],
      structuredContent: JSON.parse(text),
    });
    expect(JSON.stringify(result.structured)).toBe(text);
  });

  it.each([false, true])('may be 5 MB, but not over the limit (plain JSON: %s)', async (jsonResponses) => {
    await serve(TOOLS, { jsonResponses });
    expect((await call('big', { bytes: 5_000_000 })).text).toHaveLength(5_000_000);
    expect(await call('big', { bytes: LIMITS.valueBytes + 1 })).toMatchObject({
      isError: true,
      text: expect.stringContaining('The tool ran, but its result is larger than the limit'),
    });
  });
});

describe('connections', () => {
  it('are shared by calls at the same moment, which each get their own answer', async () => {
    const texts = Array.from({ length: 20 }, (_, at) => `call ${at}`);
    const results = await Promise.all(texts.map((text) => call('echo', { text })));
    expect(results.map(({ text }) => text)).toEqual(texts);
    expect(count('initialize')).toBe(1);
  });

  it('are never shared between workspaces, or between credentials', async () => {
    await list();
    await pool.listTools('other workspace', target(), never());
    await pool.listTools('workspace', target('another-token'), never());
    expect(count('initialize')).toBe(3);
  });

  it('end when idle, and when the pool closes', async () => {
    await call('echo');
    await pool.close();
    expect(count('DELETE')).toBe(1);
    expect((await failureOf(call('echo'))).sent).toBe(false);

    pool = new McpPool({ idleMs: 1 });
    await call('echo');
    await until(() => count('DELETE') === 2);
    expect((await call('echo', { text: 'again' })).text).toBe('again');
  });

  it('are renewed after the server restarts, and the tool runs once', async () => {
    await list();
    await server.restart();
    expect((await call('echo', { text: 'back' })).text).toBe('back');
    expect(server.calls).toHaveLength(1);
  });
});

describe('a call that gets no answer', () => {
  it.each([false, true])('was not sent if the server was down (connected before: %s)', async (connected) => {
    if (connected) await list();
    await server.stop();
    expect(await failureOf(call('echo'))).toMatchObject({
      sent: false,
      message: expect.stringContaining('ECONNREFUSED'),
    });
    await server.restart();
    expect((await call('echo', { text: 'back' })).text).toBe('back');
  });

  it.each([
    [401, false],
    [403, false],
    [429, false],
    [500, true],
    [502, true],
    [503, true],
    [504, true],
  ])('after status %i may have run: %s', async (status, sent) => {
    server.refuseWith(status);
    expect(await failureOf(call('echo'))).toMatchObject({
      sent,
      message: `The MCP server answered ${status}: Refused`,
    });
    expect(count('tools/call')).toBe(1);
  });

  it.each([429, 503])(
    'was not run after a %i with Retry-After, which says how long to wait',
    async (status) => {
      server.refuseWith(status, { 'retry-after': '7' });
      expect(await failureOf(call('echo'))).toMatchObject({ sent: false, retryAfterMs: 7000 });
    },
  );

  it.each([false, true])(
    'may have run if the server died during it, and is not repeated (plain JSON: %s)',
    async (jsonResponses) => {
      await serve(TOOLS, { jsonResponses });
      const failure = failureOf(call('hang'));
      await until(() => server.calls.length);
      await server.restart();
      expect((await failure).sent).toBe(true);
      expect(count('tools/call')).toBe(1);
    },
  );

  it('may have run if it timed out', async () => {
    await list();
    expect(await failureOf(call('hang', {}, { timeoutMs: 1000 }))).toMatchObject({
      sent: true,
      message: 'The MCP server did not answer within 1s',
    });
    await until(() => server.calls[0]?.signal.aborted);
  });

  it('is cancelled on the server when aborted, and spares the calls beside it', async () => {
    const [stop, later] = [new AbortController(), new AbortController()];
    const reason = new Error('Cancelled');
    const aborted = call('hang', { which: 'first' }, { signal: stop.signal });
    const beside = call('hang', { which: 'second' }, { signal: later.signal });
    await until(() => server.calls.length === 2);
    const stopped = () => server.calls.filter(({ signal }) => signal.aborted).map(({ args }) => args.which);

    stop.abort(reason);
    await expect(aborted).rejects.toBe(reason);
    await until(() => stopped().length);
    expect((await call('echo', { text: 'still here' })).text).toBe('still here');
    expect([stopped(), count('initialize')]).toEqual([['first'], 1]);
    later.abort(reason);
    await expect(beside).rejects.toBe(reason);
  });
});
