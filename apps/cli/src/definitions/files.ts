import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatLimit, LIMITS, type Problem, type SourceFile } from '@forge/domain';
import { CliError, EXIT } from '../failure';
import { nameOfFile, readText, STDIN, unreadable } from '../input/read';
import { readAttached } from './attached';

export const PATHS_HELP = 'YAML or JSON files, folders of them, or - for standard input';

const DEFINITION_FILE = /\.(ya?ml|json)$/i;

interface Sources {
  files: SourceFile[];
  /** The descriptions of APIs that those name. */
  attached: SourceFile[];
  /** One for each path that could not be read. */
  problems: Problem[];
}

/** Every file once, however many of the paths or links lead to it. */
function findFiles(paths: string[], report: (path: string, error: unknown) => void): string[] {
  const found: string[] = [];
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));

  const visit = (path: string, named: boolean): void => {
    try {
      const stats =
        path === STDIN ? undefined : statSync(path, { throwIfNoEntry: named || DEFINITION_FILE.test(path) });
      if (!stats?.isDirectory()) {
        const wanted = named || DEFINITION_FILE.test(path);
        if (wanted && isNew(stats?.isFile() ? realpathSync(path) : path)) found.push(path);
      } else if (isNew(realpathSync(path))) {
        const names = readdirSync(path).filter((name) => !name.startsWith('.') && name !== 'node_modules');
        for (const name of names.sort()) visit(join(path, name), false);
      }
    } catch (error) {
      report(path, error);
    }
  };
  for (const path of paths) visit(path, true);
  return found;
}

export async function readSources(paths: string[]): Promise<Sources> {
  const files: SourceFile[] = [];
  const problems: Problem[] = [];
  const report = (path: string, error: unknown): void => {
    const { file, reason } = unreadable(path, error);
    problems.push({ severity: 'error', file, line: 1, column: 1, field: '', message: reason });
  };

  let bytes = 0;
  for (const path of findFiles(paths, report)) {
    try {
      const text = await readText(path, LIMITS.fileBytes);
      files.push({ path: nameOfFile(path), text });
      bytes += Buffer.byteLength(text);
    } catch (error) {
      report(path, error);
    }
    if (files.length > LIMITS.definitionsPerApply || bytes > LIMITS.applyBytes) {
      const limit = `${LIMITS.definitionsPerApply} files and ${formatLimit(LIMITS.applyBytes)}`;
      throw new CliError('TOO_LARGE', `Give at most ${limit} of definitions at once.`, {
        exit: EXIT.badUsage,
      });
    }
  }
  const { attached, isAttached, problems: unattached } = await readAttached(files);
  return {
    files: files.filter(({ path }) => !isAttached(path)),
    attached,
    problems: [...problems.filter(({ file }) => !isAttached(file)), ...unattached],
  };
}

export function noDefinitions(paths: string[]): CliError {
  const where = paths.map(nameOfFile).join(', ');
  return new CliError('INVALID_FILE', `There are no definitions in ${where}.`, { exit: EXIT.badUsage });
}
