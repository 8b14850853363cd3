import { memo, type ReactNode } from 'react';
import { LongText } from './long-text';
import { isSafeToParse, MARKDOWN_CHARS } from './markdown-limits';
import { RenderedMarkdown } from './rendered-markdown';

/** For text from a model or a person. HTML in it shows as text, and an image as a link. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return isSafeToParse(text) ? (
    <RenderedMarkdown text={text} />
  ) : (
    <LongText text={text} limit={5 * MARKDOWN_CHARS} />
  );
});
