import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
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

/** Only for text that `isSafeToParse`. An embed's frame shares it, so it uses nothing of Mantine's. */
export function RenderedMarkdown({ text }: { text: string }): ReactNode {
  return (
    <div className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
