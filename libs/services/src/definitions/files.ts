import {
  type Definition,
  ForgeError,
  formatLimit,
  isError,
  LIMITS,
  readDefinitions,
  type ReadResult,
  type SourceFile,
  toYaml,
} from '@forge/domain';
import { labelOf } from './find';

export function requireWithinApplyLimits(files: SourceFile[]): void {
  const bytes = files.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  if (files.length > LIMITS.definitionsPerApply || bytes > LIMITS.applyBytes) {
    const limit = `${LIMITS.definitionsPerApply} files and ${formatLimit(LIMITS.applyBytes)}`;
    throw new ForgeError('TOO_LARGE', `Send at most ${limit} of definitions at once.`);
  }
}

export function readFiles(files: SourceFile[]): ReadResult {
  requireWithinApplyLimits(files);
  const read = readDefinitions(files);
  if (read.all.length > 0 || read.problems.some(isError)) return read;
  throw new ForgeError('BAD_INPUT', 'These files hold no definitions.');
}

/** Stored documents, as if they were files that are applied together. */
export function readStored(documents: Definition[]): ReadResult {
  return readDefinitions(
    documents.map((document) => ({ path: labelOf(document), text: toYaml([document]) })),
  );
}
