import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatDuration, LIMITS } from '.';

const page = readFileSync(join(__dirname, '../../../docs/limits.md'), 'utf8');
const stated = new Map(
  [...page.matchAll(/^\| `(\w+)` +\| (.+?) +\|/gm)].map(([, name, value]) => [name!, value!]),
);

function written(name: string, value: number): string {
  if (name.endsWith('Ms')) return formatDuration(value);
  if (name.endsWith('Bytes')) return value < 2 ** 20 ? `${value / 2 ** 10} kB` : `${value / 2 ** 20} MB`;
  return value.toLocaleString('en-US');
}

it('docs/limits.md states every limit, and no others', () => {
  const missing = Object.entries(LIMITS).flatMap(([name, value]) => {
    const limit = written(name, value);
    if (stated.get(name) === limit) return [];
    return stated.has(name)
      ? `In docs/limits.md, change ${name} from ${stated.get(name)} to ${limit}`
      : `Add this row to docs/limits.md: | \`${name}\` | ${limit} | What it applies to |`;
  });
  const gone = [...stated.keys()].filter((name) => !(name in LIMITS));
  expect([...missing, ...gone.map((name) => `Remove the row of ${name} from docs/limits.md`)]).toEqual([]);
});
