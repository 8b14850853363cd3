import type { EvaluationDefinition } from '@forge/domain';
import { useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { ButtonLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { LibraryForm, NewPage } from '../library/form';
import { HISTORY, ItemPage, Parent, type Tab } from '../library/item-page';
import { LibraryList } from '../library/list-page';
import { EvaluationFields } from './form/evaluation-fields';
import { ResultList } from './result-list';
import { RunButton } from './run-button';

const TABS: Tab<'evaluation'>[] = [
  { label: 'Results', Content: ({ item }) => <ResultList evaluation={item.name} /> },
  {
    id: 'edit',
    label: 'Cases and scorers',
    forBuilders: true,
    Content: ({ item }) => <LibraryForm from={item} Fields={EvaluationFields} />,
  },
  HISTORY,
];

export const EvaluationPage = (): ReactNode => <ItemPage kind="evaluation" tabs={TABS} Actions={RunButton} />;

export function EvaluationsPage(): ReactNode {
  const { target } = useSearch({ strict: false });
  return (
    <LibraryList kind="evaluation">
      <ButtonLink to="/results" search={{ target }} variant="default">
        All results
      </ButtonLink>
    </LibraryList>
  );
}

export function AllResultsPage(): ReactNode {
  const { target } = useSearch({ strict: false });
  return (
    <Page
      title={target ? `Results of ${target}` : 'Results'}
      description="Also those that the command line ran on a file of cases."
      parent={<Parent kind="evaluation" />}
    >
      <ResultList target={target} />
    </Page>
  );
}

export function NewEvaluationPage(): ReactNode {
  const { target = '', goldenSet } = useSearch({ strict: false });
  const start: EvaluationDefinition = {
    kind: 'evaluation',
    name: '',
    target,
    ...(goldenSet && { goldenSet }),
  };
  return <NewPage start={start} Fields={EvaluationFields} />;
}
