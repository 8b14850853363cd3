import { Link } from '@tanstack/react-router';
import { type ReactNode, useMemo } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { CopyButton } from '../../ui/copy-button';
import { addressOfFile, anchorOf, followLink } from './addresses';
import { hasPage, type ManualFile, pictureUrl } from './files';
import classes from './manual.module.css';

type Element = NonNullable<ExtraProps['node']>;

function textOf(node: Element['children'][number] | undefined): string {
  if (node?.type === 'element') return node.children.map(textOf).join('');
  return node?.value ?? '';
}

export function CodeBlock({ text, mayCopy }: { text: string; mayCopy: boolean }): ReactNode {
  return (
    <div className={classes.code} data-output={!mayCopy || undefined}>
      <pre tabIndex={0}>{text}</pre>
      {mayCopy && <CopyButton text={text} variant="default" size="compact-xs" />}
    </div>
  );
}

/** A link to a file that the console does not have, such as source code, is left as its words. */
function linkTo(page: string, href: string, children: ReactNode): ReactNode {
  const target = followLink(page, href);
  if (!target || target.file === 'docs/forge.schema.json')
    return (
      <a href={target ? '/schema.json' : href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    );
  const address = addressOfFile(target.file);
  if (!hasPage(address)) return children;
  return (
    <Link
      to="/manual/$"
      params={{ _splat: address }}
      hash={target.anchor}
      activeOptions={{ exact: true, includeHash: true }}
    >
      {children}
    </Link>
  );
}

function componentsFor(page: string): Components {
  return {
    a: ({ href = '', children }) => linkTo(page, href, children),
    // With its size known, a link to a heading further down lands in the right place.
    img: ({ src = '', alt }) => (
      <img src={pictureUrl(followLink(page, src)?.file ?? '')} alt={alt} width={1280} height={800} />
    ),
    h2: ({ node, children }) => <h2 id={anchorOf(textOf(node))}>{children}</h2>,
    h3: ({ node, children }) => <h3 id={anchorOf(textOf(node))}>{children}</h3>,
    h4: ({ node, children }) => <h4 id={anchorOf(textOf(node))}>{children}</h4>,
    pre: ({ node }) => {
      const [code] = node?.children ?? [];
      const isOutput = code?.type === 'element' && String(code.properties.className) === 'language-text';
      return <CodeBlock text={textOf(code).trimEnd()} mayCopy={!isOutput} />;
    },
    table: ({ children }) => (
      <div className={classes.table} tabIndex={0}>
        <table>{children}</table>
      </div>
    ),
  };
}

/** A page of Forge's own manual. What people and models write goes through `Markdown`, which shows no pictures. */
export function Prose({ file, text }: ManualFile): ReactNode {
  const components = useMemo(() => componentsFor(file), [file]);
  return (
    <div className={classes.prose}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components} skipHtml>
        {text}
      </ReactMarkdown>
    </div>
  );
}
