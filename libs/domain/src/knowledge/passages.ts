import type { Chunk } from './chunks';

/** What a search found. A type rather than an interface, so that it passes for JSON. */
export type Passage = Pick<Chunk, 'heading' | 'page' | 'text'> & {
  collection: string;
  document: string;
  /** In its document, from 1. */
  number: number;
  /** From 0 to 1, where 1 is first in every ranking that was made. */
  score: number;
};

/** Readable as it is, since a reply also goes where nothing can turn it into a link. */
export function citationOf({ document, number }: Pick<Passage, 'document' | 'number'>): string {
  return `[${document} #${number}]`;
}

/** Also where a model has put several in one pair of brackets. */
export function isCited(passage: Pick<Passage, 'document' | 'number'>, reply: string): boolean {
  const label = citationOf(passage).slice(1, -1);
  for (let at = reply.indexOf(label); at >= 0; at = reply.indexOf(label, at + 1)) {
    if (!/[\w/.-]/.test(reply.charAt(at - 1)) && !/\d/.test(reply.charAt(at + label.length))) return true;
  }
  return false;
}

export function placeOf({ heading, page }: Pick<Chunk, 'heading' | 'page'>): string {
  return [heading, page && `page ${page}`].filter(Boolean).join(', ');
}

/** For a model. */
export function describePassages(passages: Passage[]): string {
  const each = passages.map((passage) => `${citationOf(passage)} ${placeOf(passage)}\n${passage.text}`);
  return each.length > 0 ? `<passages>\n${each.join('\n\n')}\n</passages>` : 'No passage matches.';
}
