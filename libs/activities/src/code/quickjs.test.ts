import { readFileSync } from 'node:fs';
import { CODE_GLOBALS, LIMITS } from '@forge/domain';
import fc from 'fast-check';
import type { Script } from './protocol';
import { Interpreter } from './quickjs';

const wasm = new WebAssembly.Module(
  readFileSync(require.resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);

async function run(code: string, input = 'null', limits: Partial<Script> = {}) {
  const script = { code, names: `{"input":${input}}`, processorMs: 60_000, clockMs: 60_000, ...limits };
  return (await Interpreter.create(wasm)).run(script);
}

async function said(code: string, input?: string) {
  const outcome = await run(code, input);
  return 'value' in outcome ? outcome.value : 'message' in outcome ? outcome.message : outcome.kind;
}

const ID = '12345678901234567890';
const FRACTION = '0.12345678901234567891';

it.each([
  ['return input.toSorted((a, b) => b - a)', '[1,3,2]', '[3,2,1]'],
  ['// nothing', '1', 'null'],
  ['return new Set(input)', '[1,1,2]', '[1,2]'],
  ['return Map.groupBy(input, (n) => n % 2)', '[1,2,3]', '{"0":[2],"1":[1,3]}'],
  ['return { at: new Date(0), gone: undefined }', '1', '{"at":"1970-01-01T00:00:00.000Z"}'],
  [
    'return input',
    `[${ID},${FRACTION},1e400,9007199254740992]`,
    `[${ID},${FRACTION},1e400,9007199254740992]`,
  ],
  ['return [input + 1n, `#${input}`]', ID, `[12345678901234567891,"#${ID}"]`],
  ['return [...new Set(input)].length', `[${ID},${ID},12345678901234567891,${FRACTION},${FRACTION}]`, '3'],
  ['return [input * 2, `${input}`]', FRACTION, `[0.24691357802469135,"${FRACTION}"]`],
  ['return JSON.parse(input)', `"[${ID}]"`, `[${ID}]`],
  ['return JSON.parse(input, (key, n) => n === 1 ? 2 : n)', `"[1,${ID}]"`, `[2,${ID}]`],
  ['return JSON.parse(input).a', '{"a":1}', '1'],
  ['return JSON.stringify({ id: input })', ID, `"{\\"id\\":${ID}}"`],
  ['return input.sort((a, b) => a.localeCompare(b))', '["z","B","é","a"]', '["a","B","é","z"]'],
  ['return input.toLocaleString("de-DE")', '1234.5', '"1.234,5"'],
  ['return new Date(0).toLocaleTimeString("en-GB", { timeZone: "Asia/Tokyo" })', '1', '"09:00:00"'],
])('%s with %s gives %s', async (code, input, output) => {
  expect(await said(code, input)).toBe(output);
});

it.each([
  ['const a = {};\n\nreturn a.b.c;', "Line 3: TypeError: cannot read property 'c' of undefined"],
  ['function f() {\n  throw new Error("No stock");\n}\nf();', 'Line 2: No stock'],
  ['throw "No stock"', 'No stock'],
  ['throw { code: 7 }', '{"code":7}'],
  ['\nJSON.parse("{")', expect.stringMatching(/^Line 2: SyntaxError/)],
  ['\nnew Date().toLocaleString("en", { timeZone: "Mars" })', expect.stringMatching(/^Line 2: .*Mars/)],
  ['return input + 1', expect.stringMatching(/^Line 1: TypeError: .*bigint/)],
  ['return { id: Number(input) }', expect.stringContaining('at "id", which may have lost digits')],
  ['return { mean: 0 / 0 }', 'It returned NaN at "mean", which JSON cannot hold.'],
  ['return [new Date("soon")]', 'It returned an invalid date at "0".'],
  ['return (async () => 1)()', expect.stringContaining('a promise')],
  ['const a = []; a.push(a); return a', expect.stringContaining('circular')],
  ['(function f() { f(); })()', expect.stringMatching(/stack overflow|nested too deeply/)],
  ['JSON.parse("[".repeat(1e6))', expect.stringMatching(/stack overflow|nested too deeply/)],
  ['const a = []; for (;;) a.push(new Uint8Array(1e8));', 'It needed more memory than the limit of 256 MB.'],
])('%j fails', async (code, message) => {
  expect(await said(code, ID)).toEqual(message);
});

it('passes any JSON through unchanged', () =>
  fc.assert(
    fc.asyncProperty(fc.jsonValue({ stringUnit: 'binary' }), async (value) => {
      const text = JSON.stringify([value, 'a\0b \ud83d']);
      expect(JSON.parse(await said('return input', text))).toEqual(JSON.parse(text));
    }),
    { seed: 1, numRuns: 30 },
  ));

it('stops a loop that catches everything, and keeps its log', async () => {
  const code = 'console.log("at", { n: 1 }); for (;;) try { for (;;); } catch {}';
  expect(await run(code, '1', { processorMs: 50 })).toEqual({
    kind: 'outOfTime',
    by: 'processor',
    log: 'at {"n":1}',
  });
});

it('stops one long operation by the clock', async () => {
  const code = 'return Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)';
  expect(await run(code, '1', { clockMs: 50 })).toMatchObject({ kind: 'outOfTime', by: 'clock' });
});

it('cuts a long log', async () => {
  const { log } = await run('for (let n = 0; n < 1000; n++) console.log("x".repeat(99))');
  expect(log.slice(LIMITS.codeLogChars)).toBe('\n[… the rest of the log is cut …]');
});

it('has the names that saving allows, and nothing of the host or of another script', async () => {
  await run('globalThis.left = 1');
  const names = JSON.parse(await said('return Object.getOwnPropertyNames(globalThis)'));
  expect(names.sort()).toEqual([...CODE_GLOBALS, 'input'].sort());
  expect(await said('return console.log.constructor("return typeof process")()')).toBe('"undefined"');
});
