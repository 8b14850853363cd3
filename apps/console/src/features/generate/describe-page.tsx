import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { DescribeForm } from './describe-form';
import { RecentGenerations } from './recent';

export function DescribePage(): ReactNode {
  return (
    <Page
      title="New agent"
      parent={<TextLink to="/agents">Agents</TextLink>}
      description="Describe it, and a model drafts it from the tools and agents that you can use. Nothing is saved until you have reviewed it."
      width="narrow"
    >
      <DescribeForm />
      <RecentGenerations />
    </Page>
  );
}
