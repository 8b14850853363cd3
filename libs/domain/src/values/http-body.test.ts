import fc from 'fast-check';
import { decodeText, emptyScope, type Json } from '.';
import { fillBody, withBodySecrets } from './http-body';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';

function sent(source: Json, declared: string | undefined, input: Json, secret = '') {
  const { body, type, secrets } = fillBody(source, declared, emptyScope({}, input));
  const whole = secrets ? withBodySecrets(body, secrets, () => secret) : body;
  return new Response(whole, { headers: { 'content-type': type } });
}

test('an object is sent as parts', async () => {
  const form = await sent(
    { 'a"b': 'é\r\n', tags: ['x', 2], more: { n: 1 }, none: null },
    MULTIPART,
    '',
  ).formData();
  expect([...form]).toEqual([
    ['a"b', 'é\r\n'],
    ['tags', 'x'],
    ['tags', '2'],
    ['more', '{"n":1}'],
  ]);
});

test('no value can forge a part or a secret, and a secret arrives whole', async () => {
  const piece = fc.constantFrom(
    '__secret1_KEY__',
    '__secret2_',
    '_',
    '\r\n--forge_boundary_1_\r\n',
    '"',
    '\\',
    '&',
    '$&',
    'é',
  );
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  const source = { note: '{{input}}', key: { secret: 'KEY', prefix: '{{Bearer}} ' } };
  await fc.assert(
    fc.asyncProperty(text, fc.constantFrom('a"b\\c&d=é $&', 'plain'), async (note, secret) => {
      const wanted = { note, key: `{{Bearer}} ${secret}` };
      expect(await sent(source, undefined, note, secret).json()).toEqual(wanted);
      for (const type of [FORM, MULTIPART])
        expect(Object.fromEntries(await sent(source, type, note, secret).formData())).toEqual(wanted);
    }),
    { seed: 14, numRuns: 100 },
  );
});

test('a value that is shaped like a secret stays a value', async () => {
  expect(await sent({ a: '{{input}}' }, undefined, { secret: 'KEY' }, 'hush').text()).toBe(
    '{"a":{"secret":"KEY"}}',
  );
});

test('a body that is only a secret is its text, or a string of JSON', async () => {
  expect(await sent({ secret: 'KEY' }, undefined, '', 'a"b').text()).toBe('a"b');
  expect(await sent({ secret: 'KEY' }, 'application/json', '', 'a"b').json()).toBe('a"b');
  expect(await sent({ secret: 'KEY' }, 'application/json', '', '{"a":1}').json()).toEqual({ a: 1 });
});

test('a secret is escaped for the part that it is in', async () => {
  const source = { plain: [{ secret: 'KEY' }], nested: { key: { secret: 'KEY' } } };
  expect(Object.fromEntries(await sent(source, MULTIPART, '', 'a"b').formData())).toEqual({
    plain: 'a"b',
    nested: '{"key":"a\\"b"}',
  });
});

test.each([
  ['{{input}}', 'text/plain; charset=iso-8859-1', 'cannot be declared as iso-8859-1'],
  [{ name: '{{input}}' }, `${FORM}; charset=windows-1252`, 'cannot be declared as windows-1252'],
  [
    '<?xml version="1.0" encoding="ISO-8859-1"?><a>{{input}}</a>',
    'text/xml',
    'cannot be declared as ISO-8859-1',
  ],
  ['{{input}}', MULTIPART, 'must be an object'],
  ['--b\r\n\r\n{{input}}\r\n--b--', `${MULTIPART}; boundary=b`, 'own boundary'],
])('%j as %s is refused', (source, type, message) =>
  expect(() => sent(source, type, 'Müller --b')).toThrow(message),
);

test('bytes are read in their declared charset, else UTF-8, or not at all', () => {
  const latin = Buffer.from('M\xfcller \x80', 'latin1');
  expect([decodeText(latin, 'windows-1252'), decodeText(Buffer.from('\uFEFFé'))]).toEqual(['Müller €', 'é']);
  expect(() => decodeText(latin)).toThrow('it is not UTF-8 text');
  expect(() => decodeText(latin, 'klingon')).toThrow('its charset, klingon, is unknown');
});
