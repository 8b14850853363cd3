import { nounOf, pathOfDefinition } from '@forge/domain';
import { capitalised, formatRelative } from '../../ui/format';
import type { PaletteQuery } from './palette.generated';

/** Somewhere that the palette can go. */
interface Place {
  id: string;
  label: string;
  hint: string;
  path: string;
}

interface Page {
  to: string;
  label: string;
  group?: string;
  about?: string;
}

/** Those with the text in their label come before those that have it only in what they are about. */
export function matchingPages(pages: readonly Page[], text: string): Place[] {
  const has = (words: string = ''): boolean => words.toLowerCase().includes(text.toLowerCase());
  const found = new Set([
    ...pages.filter(({ label }) => has(label)),
    ...pages.filter(({ about }) => has(about)),
  ]);
  return [...found].map(({ to, label, group = '' }) => ({ id: to, label, hint: group, path: to }));
}

/** By the heading that each list goes under. */
export function placesFound({ definitions, issues, runs }: PaletteQuery): Record<string, Place[]> {
  return {
    Definitions: definitions.nodes.map(({ id, kind, name, title }) => ({
      id,
      label: title ?? name,
      hint: capitalised(nounOf(kind)),
      path: pathOfDefinition({ kind, name }),
    })),
    Issues: issues.nodes.map(({ id, number, title }) => ({
      id,
      label: title,
      hint: `#${number}`,
      path: `/issues/${id}`,
    })),
    Runs: runs.nodes.map(({ id, name, title, status, createdAt }) => ({
      id,
      label: `Run of ${title ?? name}`,
      hint: `${capitalised(status)}, started ${formatRelative(Date.parse(createdAt) - Date.now())}`,
      path: `/runs/${id}`,
    })),
  };
}
