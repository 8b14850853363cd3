import { chunksOf, type Reading, type Section } from '@forge/domain';
import { Unread } from './unread';

const PICTURE = /!\[[^[\]\n]*\][([]|<img\s/g;
/** Editors that export Markdown put whole pictures into it. */
const INLINE_PICTURE = /data:image\/[\w+.-]+;base64,[\w+/=]+/g;

/** Taken as it is written. */
export function plainSections(text: string, unread: Unread): Section[] {
  unread.add('picture', text.match(PICTURE)?.length ?? 0);
  return [{ text: text.replace(INLINE_PICTURE, '') }];
}

export function readPlainText(text: string): Reading {
  const unread = new Unread();
  return { chunks: chunksOf(plainSections(text, unread)), unread: unread.sentences };
}
