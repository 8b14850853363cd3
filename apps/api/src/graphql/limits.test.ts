import { LIMITS } from '@forge/domain';
import { buildSchema, getIntrospectionQuery, getOperationAST, parse } from 'graphql';
import { requireWithinLimits } from './limits';
import { JsonScalar } from './scalars';

const schema = buildSchema(
  'type Query { node: Node } type Node { id: ID, next: Node, page(first: Int): Node }',
);

function check(query: string, variables?: Record<string, unknown>) {
  const document = parse(query);
  return () => requireWithinLimits(schema, document, getOperationAST(document)!, variables);
}

const nested = (levels: number, inner: string) => `${'next { '.repeat(levels)}${inner}${' }'.repeat(levels)}`;

test('depth is counted through fragments', () => {
  const query = (depth: number) =>
    `{ node { ${nested(5, '...Rest')} } } fragment Rest on Node { ${nested(depth - 7, 'id')} }`;
  expect(check(query(LIMITS.queryDepth))).not.toThrow();
  expect(check(query(LIMITS.queryDepth + 1))).toThrow(`nests ${LIMITS.queryDepth + 1} levels`);
});

test('pages within pages multiply, and a negative size buys nothing back', () => {
  const pages = 'page(first: $n) { page(first: $n) { page(first: $n) { id } } }';
  const query = `query ($n: Int) { node { ${pages} refund: page(first: -2000000000) { id } } }`;
  expect(check(query, { n: 10 })).not.toThrow();
  expect(check(query, { n: 100 })).toThrow('This query costs');
});

test('introspection is within the limits', () => {
  expect(check(getIntrospectionQuery())).not.toThrow();
});

test('a JSON value may not nest without end', () => {
  const arrays = (depth: number) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
  expect(() => JsonScalar.parseValue(arrays(LIMITS.valueDepth))).not.toThrow();
  expect(() => JsonScalar.parseValue(arrays(100_000))).toThrow('may nest at most');
});
