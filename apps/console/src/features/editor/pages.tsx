import type { Runnable } from '@forge/domain';
import { useParams, useSearch } from '@tanstack/react-router';
import { Lock, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Loaded, useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { Page } from '../../ui/page';
import { EmptyState, ErrorState, Loading } from '../../ui/states';
import { asRunnable } from '../definitions/documents';
import { DescribePage } from '../generate/describe-page';
import { GenerationDocument } from '../generate/generate.generated';
import { Editor } from './editor';
import { EditableDocument } from './editor.generated';

const NEW_AGENT: Runnable = { kind: 'agent', name: '' };
const NEW_WORKFLOW: Runnable = { kind: 'workflow', name: '', steps: [{ id: 'prompt', prompt: '' }] };

export function NewAgentPage(): ReactNode {
  const { step, view, generation, plugin } = useSearch({ strict: false });
  function content(): ReactNode {
    if (generation) return <Generated key={generation} id={generation} />;
    return (step ?? view) ? <Editor start={{ ...NEW_AGENT, ...(plugin && { plugin }) }} /> : <DescribePage />;
  }
  return <ForBuilders>{content()}</ForBuilders>;
}

export function NewWorkflowPage(): ReactNode {
  const { plugin } = useSearch({ strict: false });
  return (
    <ForBuilders>
      <Editor start={{ ...NEW_WORKFLOW, ...(plugin && { plugin }) }} />
    </ForBuilders>
  );
}

export function EditPage(): ReactNode {
  const { name = '' } = useParams({ strict: false });
  const query = useLoad(EditableDocument, { name }, { cache: false });
  const definition = query.data?.definition;
  if (!definition) return <NotYet title={name} query={query} />;
  const document = asRunnable(definition.document);
  return (
    <ForBuilders>
      <Editor start={document} saved={{ ...definition, document }} />
    </ForBuilders>
  );
}

function Generated({ id }: { id: string }): ReactNode {
  const query = useLoad(GenerationDocument, { id }, { cache: false });
  if (!query.data) return <NotYet title="New agent" query={query} />;
  const { draft } = query.data.generation;
  if (draft) return <Editor start={asRunnable(draft)} isWork />;
  return (
    <Page title="New agent">
      <EmptyState icon={SearchX} title="There is no draft">
        This generation has not produced an agent.
      </EmptyState>
    </Page>
  );
}

function NotYet({ title, query }: { title: string; query: Loaded<unknown> }): ReactNode {
  return (
    <Page title={title}>
      {query.error ? <ErrorState error={query.error} onRetry={query.refresh} /> : <Loading />}
    </Page>
  );
}

function ForBuilders({ children }: { children: ReactNode }): ReactNode {
  if (useHasRole('builder')) return children;
  return (
    <Page title="Editor">
      <EmptyState icon={Lock} title="Only builders can edit">
        Ask an admin of this workspace for the builder role.
      </EmptyState>
    </Page>
  );
}
