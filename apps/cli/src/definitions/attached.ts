import { existsSync, realpathSync } from 'node:fs';
import { LIMITS, pathBeside, type Problem, type SourceFile, sourceOfSpec } from '@forge/domain';
import { readText, unreadable } from '../input/read';
import { loadReader } from './load-reader';

const MAY_HOLD_AN_API = /kind["']?\s*:\s*["']?api\b/i;

interface Attached {
  attached: SourceFile[];
  problems: Problem[];
  /** Whether a path is that of a description, which is no definition though it may lie among them. */
  isAttached: (path: string) => boolean;
}

/** The descriptions that the APIs among these files name by a path. */
export async function readAttached(files: SourceFile[]): Promise<Attached> {
  const holders = files.filter(({ text }) => MAY_HOLD_AN_API.test(text));
  const all = holders.length > 0 ? loadReader().readDefinitions(holders).all : [];
  const attached = new Map<string, SourceFile>();
  const problems: Problem[] = [];
  const named = new Set<string>();
  for (const { definition, file, locate } of all) {
    const source =
      definition.kind === 'api' && typeof definition.spec === 'string' && sourceOfSpec(definition.spec);
    if (!source || source.from !== 'file') continue;
    const path = pathBeside(file, source.path);
    if (existsSync(path)) named.add(realpathSync(path));
    // An export names a description that the workspace may have already.
    else if ('digest' in definition) continue;
    try {
      if (!attached.has(path))
        attached.set(path, { path, text: await readText(path, LIMITS.apiDescriptionBytes) });
    } catch (error) {
      problems.push({
        severity: 'error',
        file,
        ...locate(['spec']),
        field: 'spec',
        message: unreadable(path, error).message,
      });
    }
  }
  return {
    attached: [...attached.values()],
    problems,
    isAttached: (path) => named.size > 0 && existsSync(path) && named.has(realpathSync(path)),
  };
}
