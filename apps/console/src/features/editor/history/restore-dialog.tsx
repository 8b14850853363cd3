import { KIND_RULES } from '@forge/domain';
import { Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { Labelled } from '../../../ui/page';
import { asDocument } from '../../definitions/documents';
import { Diff } from '../diff';
import { openedOf, saveVersion } from '../save-version';
import type { OneVersionQuery, VersionHistoryQuery } from './history.generated';

interface Props {
  definition: VersionHistoryQuery['definition'];
  chosen: OneVersionQuery['definitionVersion'];
  onChange: () => void;
  onClose: () => void;
}

/** Saves an earlier version again: as the draft, for a kind that has drafts. */
export function RestoreDialog({ definition, chosen, onChange, onClose }: Props): ReactNode {
  const navigate = useNavigate();
  const draft = KIND_RULES[definition.kind].draftable;
  const base = openedOf(definition);
  const document = asDocument(chosen.document);

  async function restore(): Promise<void> {
    await saveVersion(document, base, { untrusted: !chosen.trusted, draft }).finally(onChange);
    await navigate({ to: '.', search: {} });
  }

  return (
    <ConfirmDialog
      title={`Restore version ${chosen.version}${draft ? ' as a draft' : ''}?`}
      confirmLabel="Restore"
      size={720}
      onConfirm={restore}
      onClose={onClose}
    >
      <Text size="sm">
        It is saved again as a new version{draft && ', and nothing that is live changes'}. The versions
        between stay in the history.
      </Text>
      <Labelled label={`Changes from version ${base.version}, the ${base.isDraft ? 'draft' : 'latest'}`}>
        <Diff label="What restoring changes" before={base.document} after={document} />
      </Labelled>
    </ConfirmDialog>
  );
}
