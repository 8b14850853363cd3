import { useLocation, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { TextLink } from '../../../ui/links';
import { Page } from '../../../ui/page';
import { PAGES } from '../words';
import { VersionHistory } from './version-history';

export function HistoryPage(): ReactNode {
  const { name = '' } = useParams({ strict: false });
  const kind = useLocation().pathname.startsWith(PAGES.agent.list) ? 'agent' : 'workflow';
  return (
    <Page
      title="History"
      parent={
        <TextLink to={PAGES[kind].view} params={{ name }}>
          {name}
        </TextLink>
      }
    >
      <VersionHistory name={name} />
    </Page>
  );
}
