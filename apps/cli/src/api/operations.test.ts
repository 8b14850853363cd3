import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, parse, validate } from 'graphql';
import '../commands';
import { operation } from './operation';

jest.mock('./operation');

const SOURCE = join(__dirname, '..');
const schema = buildSchema(readFileSync(join(SOURCE, '../../../schema.graphql'), 'utf8'));
const texts = jest.mocked(operation).mock.calls.map(([text]) => text);

it('sees every operation that the source declares', () => {
  const declared = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((path) => /(?<!\.test)\.ts$/.test(path))
    .flatMap(
      (path) => readFileSync(join(SOURCE, path), 'utf8').match(/(?<!function )\boperation[<(]/g) ?? [],
    );
  expect(texts).toHaveLength(declared.length);
  expect(texts).not.toEqual([]);
});

it('sends only operations that the schema allows', () => {
  const problems = texts.flatMap((text) => validate(schema, parse(text)).map(String));
  expect(problems).toEqual([]);
});
