import { chunksOf, type Reading } from '@forge/domain';
import { Unread } from './unread';

const PICTURE = /!\[[^[\]\n]*\][([]|<img\s/g;
/** Editors that export Markdown put whole pictures into it. */
const INLINE_PICTURE = /data:image\/[\w+.-]+;base64,[\w+/=]+/g;

/** Markdown or text, which is taken as it is written. */
export function readPlainText(text: string): Reading {
  const unread = new Unread();
  unread.add('picture', text.match(PICTURE)?.length ?? 0);
  return { chunks: chunksOf([{ text: text.replace(INLINE_PICTURE, '') }]), unread: unread.sentences };
}
