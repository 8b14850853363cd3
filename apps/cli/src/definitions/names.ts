import { DEFINITION_KINDS, type DefinitionKind } from '@forge/domain';
import { Argument, InvalidArgumentError } from 'commander';

export interface DefinitionName {
  /** Absent: an agent or a workflow. */
  kind?: DefinitionKind;
  name: string;
}

/** Also takes a plural, any case, and `mcp-server`. */
export function parseKind(text: string): DefinitionKind {
  const typed = text.toLowerCase().replace(/[-_]/g, '').replace(/s$/, '');
  const kind = DEFINITION_KINDS.find((candidate) => candidate.toLowerCase() === typed);
  if (!kind) throw new InvalidArgumentError(`The kinds are ${DEFINITION_KINDS.join(', ')}.`);
  return kind;
}

export function parseName(text: string): DefinitionName {
  const match = /^(?:([^/]+)\/)?([^/]+)$/.exec(text);
  if (!match?.[2]) throw new InvalidArgumentError('Write it as KIND/NAME, such as workflow/refund.');
  return { kind: match[1] ? parseKind(match[1]) : undefined, name: match[2] };
}

export function nameArgument(): Argument {
  return new Argument(
    '<kind/name>',
    'such as workflow/refund; an agent or a workflow needs only its name',
  ).argParser(parseName);
}

export function labelOf({ kind, name }: { kind?: string; name: string }): string {
  return kind ? `${kind}/${name}` : name;
}
