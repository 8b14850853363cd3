import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseVariables, VARIABLE_NAMES } from './variables';

/** The command line reads these itself. */
const OF_THE_COMMAND_LINE = ['FORGE_URL', 'FORGE_API_KEY'];

const page = readFileSync(join(__dirname, '../../../../docs/settings.md'), 'utf8');
const rows = new Map(
  [...page.matchAll(/^\| `([A-Z_]+)` +\| (.+?) +\|/gm)].map(([, name, cell]) => [name, cell]),
);

it('docs/settings.md has a row for every setting, and for no others', () => {
  expect([...rows.keys()].sort()).toEqual([...VARIABLE_NAMES, ...OF_THE_COMMAND_LINE].sort());
});

it('docs/settings.md gives each default as it is', () => {
  const defaults = Object.entries(parseVariables({})).filter(([, value]) => value);
  expect(defaults.map(([name]) => [name, rows.get(name)])).toEqual(
    defaults.map(([name, value]) => [name, `\`${value}\``]),
  );
});
