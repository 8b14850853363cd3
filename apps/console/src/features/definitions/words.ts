import { nounOf } from '@forge/domain';

export function listOf(things: readonly { kind: string; name: string }[]): string {
  return new Intl.ListFormat('en').format(things.map(({ kind, name }) => `the ${nounOf(kind)} ${name}`));
}

/** The route of an agent's or a workflow's own page. */
export function pathOf(kind: string): '/agents/$name' | '/workflows/$name' {
  return kind === 'agent' ? '/agents/$name' : '/workflows/$name';
}
