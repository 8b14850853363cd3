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

/** Reciprocal rank fusion's usual constant, which keeps one ranking's first from outweighing agreement. */
const DAMPING = 60;

/** Merges rankings, each best first, into one. */
export function fuse<Id>(rankings: Id[][]): { id: Id; score: number }[] {
  const scores = new Map<Id, number>();
  for (const ranking of rankings) {
    ranking.forEach((id, rank) => scores.set(id, (scores.get(id) ?? 0) + DAMPING / (DAMPING + rank)));
  }
  return [...scores]
    .map(([id, sum]) => ({ id, score: sum / rankings.length }))
    .sort((a, b) => b.score - a.score);
}

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]+/gu;
let segmenter: Intl.Segmenter | undefined;

/** Text as Postgres should index it. It takes a ligature for a letter, and a run without spaces for one word. */
export function searchable(text: string): string {
  const spaced = (run: string): string => {
    segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
    return ` ${Array.from(segmenter.segment(run), ({ segment }) => segment).join(' ')} `;
  };
  // Postgres would drop what looks like a tag, and keep what looks like a path in one piece.
  return text
    .normalize('NFKC')
    .replace(/[\0<>/]/g, ' ')
    .replace(UNSPACED, spaced);
}
