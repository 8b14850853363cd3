import type { Runnable } from '@forge/domain';
import { useParams, useSearch } from '@tanstack/react-router';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Loaded, useLoad } from '../../api/query';
import { Page } from '../../ui/page';
import { EmptyState } from '../../ui/states';
import { Unloaded } from '../../ui/when-loaded';
import { asRunnable } from '../definitions/documents';
import { DescribePage } from '../generate/describe-page';
import { GenerationDocument } from '../generate/generate.generated';
import { Editor } from './editor';
import { EditableDocument } from './editor.generated';
import { openedOf } from './save-version';

const NEW_AGENT: Runnable = { kind: 'agent', name: '' };
const NEW_WORKFLOW: Runnable = { kind: 'workflow', name: '', steps: [{ id: 'prompt', prompt: '' }] };

export function NewAgentPage(): ReactNode {
  const { step, view, generation, plugin } = useSearch({ strict: false });

  if (generation) return <Generated key={generation} id={generation} />;
  return (step ?? view) ? <Editor start={{ ...NEW_AGENT, ...(plugin && { plugin }) }} /> : <DescribePage />;
}

export function NewWorkflowPage(): ReactNode {
  const { plugin } = useSearch({ strict: false });
  return <Editor start={{ ...NEW_WORKFLOW, ...(plugin && { plugin }) }} />;
}

export function EditPage(): ReactNode {
  const { name = '' } = useParams({ strict: false });
  const query = useLoad(EditableDocument, { name }, { cache: false });
  const definition = query.data?.definition;
  if (!definition) return <NotYet title={name} query={query} />;
  const saved = openedOf<Runnable['kind']>(definition);
  return <Editor start={saved.document} saved={saved} />;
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
      <Unloaded {...query} />
    </Page>
  );
}
