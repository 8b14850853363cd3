import { useLoaderData } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { NotFoundPage } from '../../app/fallback-pages';
import { TextLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { CodeBlock, Prose } from './prose';

export function ManualPage(): ReactNode {
  const page = useLoaderData({ from: '/app/manual/$' });
  if (!page) return <NotFoundPage />;
  const { file, text } = page;
  const [heading = '', title = file] = (file.endsWith('.md') && /^# (.*)/.exec(text)) || [];
  const index = (
    <TextLink to="/manual/$" params={{ _splat: '' }} activeOptions={{ exact: true }}>
      Manual
    </TextLink>
  );
  return (
    <Page title={title} parent={file !== 'docs/README.md' && index} width="narrow">
      {heading ? <Prose file={file} text={text.slice(heading.length)} /> : <CodeBlock text={text} mayCopy />}
    </Page>
  );
}
