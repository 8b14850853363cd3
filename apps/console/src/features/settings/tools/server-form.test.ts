import type { McpServerDefinition } from '@forge/domain';
import { documentOf, faultsOf, valuesOf } from './server-form';

const local: McpServerDefinition = {
  kind: 'mcpServer',
  name: 'files',
  title: 'Files',
  command: 'node',
  args: ['-e', 'one\ntwo', ''],
  env: { TOKEN: { secret: 'TOKEN', prefix: 'key-' }, EMPTY: '' },
  tools: { remove: { approval: true } },
};

test('saving an untouched form changes nothing', () => {
  expect(documentOf(valuesOf(local), local)).toEqual(local);
});

test('changing the transport drops the other one, and a scheme gets its space', () => {
  const headers = [{ name: ' Authorization ', text: 'Bearer', secret: 'TOKEN' }];
  expect(
    documentOf({ ...valuesOf(local), transport: 'url', url: 'https://a.test/mcp', headers }, local),
  ).toEqual({
    kind: 'mcpServer',
    name: 'files',
    title: 'Files',
    url: 'https://a.test/mcp',
    headers: { Authorization: { secret: 'TOKEN', prefix: 'Bearer ' } },
    tools: local.tools,
  });
});

test('a value that would be lost is a fault, and a blank row is not', () => {
  const env = [
    { name: 'A', text: '1', secret: null },
    { name: 'A ', text: '2', secret: null },
    { name: '', text: '', secret: 'TOKEN' },
    { name: '', text: '', secret: null },
  ];
  expect(Object.keys(faultsOf({ ...valuesOf(local), env }))).toEqual(['env.1.name', 'env.2.name']);
});
