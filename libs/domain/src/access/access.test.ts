import fc from 'fast-check';
import { isTrustedWrite } from '../definitions/permissions';
import { isHostPattern, matchesHost } from './hosts';
import { canManageRole, ROLES } from './roles';

test.each([
  ['api.example.test', 'API.Example.test', true],
  ['api.example.test', 'api.example.test.:8443', true],
  ['api.example.test', 'api.example.test.other.test', false],
  ['api.example.test:8443', 'api.example.test:8443', true],
  ['api.example.test:8443', 'api.example.test', false],
  ['api.example.test:443', 'api.example.test', true],
  ['api.example.test:80', 'api.example.test', false],
  ['*.example.test', 'a.b.example.test', true],
  ['*.example.test', 'example.test', false],
  ['*.example.test', 'notexample.test', false],
  ['[::1]', '[::1]:80', true],
  ['127.0.0.1', '127.0.0.10', false],
])('%s takes %s: %s', (pattern, host, takes) => {
  expect(matchesHost(pattern, new URL(`https://${host}`))).toBe(takes);
});

test.each(['', '*', 'https://example.test', 'example.test/path', 'a@example.test', 'a.*.test'])(
  '%j is no host',
  (text) => {
    expect(isHostPattern(text)).toBe(false);
  },
);

test('a host that is bound to port 443 is not reached in clear', () => {
  expect(matchesHost('api.example.test:443', new URL('http://api.example.test'))).toBe(false);
});

test('a plain host takes itself and no other', () => {
  const property = fc.property(
    fc.domain(),
    fc.domain(),
    (a, b) =>
      matchesHost(a, new URL(`https://${a}`)) && matchesHost(a, new URL(`https://${b}`)) === (a === b),
  );
  expect(fc.check(property, { seed: 1 }).counterexample).toBeNull();
});

test('admins manage those below them, and owners everyone', () => {
  const managed = ROLES.map((held) => ROLES.filter((role) => canManageRole(held, role)));
  expect(managed).toEqual([[], [], [], ['viewer', 'member', 'builder'], ROLES]);
});

test('only a direct write by an admin or an owner, not on top of untrusted work, is trusted', () => {
  const writes = ROLES.flatMap((role) =>
    [true, false].flatMap((direct) =>
      (['none', 'trusted', 'untrusted'] as const).map((base) => ({ role, direct, base })),
    ),
  );
  expect(writes.filter(isTrustedWrite).map((write) => Object.values(write).join(' '))).toEqual([
    'admin true none',
    'admin true trusted',
    'owner true none',
    'owner true trusted',
  ]);
});
