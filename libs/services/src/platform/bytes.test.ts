import { parseJson } from '@forge/domain';
import { fromBytes, toBytes } from './bytes';

it('keeps dates and long numbers', () => {
  const result = { at: new Date(0), vars: parseJson('{"ids":[9007199254740993],"n":{"numeral":"1"}}') };
  expect(JSON.stringify(fromBytes(toBytes(result)))).toBe(
    '{"at":"1970-01-01T00:00:00.000Z","vars":{"ids":[9007199254740993],"n":{"numeral":"1"}}}',
  );
});
