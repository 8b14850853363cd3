import { Button } from '@mantine/core';
import { FlaskConical, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { Dialog } from '../../ui/dialog';
import { WhenLoaded } from '../../ui/when-loaded';
import { Evaluations } from '../publishing/evaluations';
import { StartDialog } from '../runs/start-dialog';
import type { Base } from './context';
import { SavedVersionDocument } from './editor.generated';
import type { Saving } from './use-save';

/** Run and Evaluate. Each first saves what has been typed as a draft, so that it is that which they try. */
export function DraftActions({
  base,
  isDirty,
  saving,
}: {
  base: Base;
  isDirty: boolean;
  saving: Saving;
}): ReactNode {
  const [dialog, setDialog] = useState<'run' | 'evaluate'>();
  const close = (): void => setDialog(undefined);
  const open = (which: typeof dialog): void =>
    isDirty ? saving.saveDraft(() => setDialog(which)) : setDialog(which);
  const { name, role } = base.document;
  return (
    <>
      {(base.isDraft === true || isDirty) && (
        <>
          {role !== 'utility' && (
            <Button variant="default" leftSection={<Play />} onClick={() => open('run')}>
              Run the draft
            </Button>
          )}
          <Button variant="default" leftSection={<FlaskConical />} onClick={() => open('evaluate')}>
            Evaluate the draft
          </Button>
        </>
      )}
      {dialog === 'run' && (
        <StartDialog name={name} tries={base.isDraft ? 'draft' : 'edit'} onClose={close} />
      )}
      {dialog === 'evaluate' && <EvaluateDialog base={base} onClose={close} />}
    </>
  );
}

function EvaluateDialog({
  base: { document, version, isDraft = false },
  onClose,
}: {
  base: Base;
  onClose: () => void;
}): ReactNode {
  const query = useLoad(SavedVersionDocument, { name: document.name, version });
  return (
    <Dialog title={`Evaluate version ${version}`} size={800} onClose={onClose}>
      <WhenLoaded query={query}>
        {({ definitionVersion }) => (
          <Evaluations
            trying={{ target: document.name, draft: isDraft, version, since: definitionVersion.createdAt }}
          />
        )}
      </WhenLoaded>
    </Dialog>
  );
}
