import { cutText } from '../values/text';
import type { Definition, UncheckedDefinition } from './kinds';
import type { Finding, Path } from './parts';

export interface SourceFile {
  path: string;
  text: string;
}

/** Counted from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface Problem extends Position {
  severity: 'error' | 'warning';
  file: string;
  /** Such as `steps[2].goto[0].to`. Empty when the problem is with a whole file or definition. */
  field: string;
  message: string;
}

export interface Source {
  file: string;
  /** Where a field is written, or the nearest thing around it. `near` picks out text within it. */
  locate: (path: Path, near?: string) => Position;
}

/** A definition as it was read, whether or not it is valid. */
export interface LocatedUnchecked extends Source {
  definition: UncheckedDefinition;
}

export interface Located extends Source {
  definition: Definition;
}

export function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

export function formatPath(path: Path): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index ? `.${key}` : key)).join('');
}

export function problemAt(source: Source, { severity, path, message, near }: Finding): Problem {
  return {
    severity,
    file: source.file,
    ...source.locate(path, near),
    field: cutText(formatPath(path), 300),
    message: cutText(message, 1000),
  };
}

/** One line, in the form that editors and terminals link. Control characters are shown as escapes. */
export function formatProblem({ file, line, column, severity, field, message }: Problem): string {
  return `${file}:${line}:${column}: ${severity}: ${field ? `${field}: ` : ''}${message}`.replace(
    /\p{Cc}/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}
