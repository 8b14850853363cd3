import type { PageKind } from '@forge/domain';
import { useLocation } from '@tanstack/react-router';

export interface PageRef {
  kind: PageKind;
  id: string;
}

const KINDS: Record<string, PageKind> = {
  issues: 'issue',
  runs: 'run',
  agents: 'definition',
  workflows: 'definition',
};

/** What the open page is about. Only its name is sent, and the server reads the rest. */
export function useOpenPage(): PageRef | undefined {
  const [, section = '', id] = useLocation({ select: ({ pathname }) => pathname }).split('/');
  const kind = Object.hasOwn(KINDS, section) ? KINDS[section] : undefined;
  return kind && id ? { kind, id } : undefined;
}
