import { readFileSync } from 'node:fs';
import { formatDuration, formatLimit, LIMITS } from '@forge/domain';
import type { Blocks } from './blocks';
import { documentedKeys } from './comments';
import { asCell, code, table } from './markdown';

export function limitBlocks(): Blocks {
  const source = readFileSync(require.resolve('../../libs/domain/src/limits.ts'), 'utf8');
  const blocks: Blocks = new Map();
  for (const [title, limits] of documentedKeys(source, Object.keys(LIMITS))) {
    const rows = limits.map(({ name, comment }) => [code(name), written(name), asCell(comment)]);
    blocks.set(`limits: ${title}`, table(['Name', 'Limit', 'Applies to'], rows));
  }
  return blocks;
}

/** The end of a limit's name gives its unit. */
function written(name: string): string {
  const value = LIMITS[name as keyof typeof LIMITS];
  if (name.endsWith('Ms')) return formatDuration(value);
  return name.endsWith('Bytes') ? formatLimit(value) : value.toLocaleString('en-US');
}
