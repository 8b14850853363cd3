import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { LongText } from './long-text';
import { isSafeToParse, MARKDOWN_CHARS } from './markdown-limits';
import classes from './markdown.module.css';

function outward(href: string | undefined, children: ReactNode): ReactNode {
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

// A reply's headings are no part of the page's outline.
const Heading: Components['h1'] = ({ children }) => <p className={classes.heading}>{children}</p>;

const COMPONENTS: Components = {
  a: ({ href, children }) => outward(href, children),
  // Loading an image would tell its server whatever the model put in the address.
  img: ({ src, alt }) => outward(src, `[image${alt ? `: ${alt}` : ''}]`),
  input: ({ checked }) => (checked ? '☑' : '☐'),
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
};

/** For text from a model or a person. HTML in it shows as text, and an image as a link. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (!isSafeToParse(text)) return <LongText text={text} limit={5 * MARKDOWN_CHARS} />;
  return (
    <div className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
