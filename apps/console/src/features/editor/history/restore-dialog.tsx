import { isTrustedWrite } from '@forge/domain';
import { Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { useSession } from '../../../app/session';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { Labelled } from '../../../ui/page';
import { ErrorNote, Loading } from '../../../ui/states';
import { asDocument } from '../../definitions/documents';
import { Diff } from '../diff';

import { saveVersion } from '../save-version';
import { type VersionHistoryQuery, VersionPairDocument } from './history.generated';
import { hasTrust } from './trust';

interface Props {
  definition: VersionHistoryQuery['definition'];
  version: number;
  onChange: () => void;
  onClose: () => void;
}

export function RestoreDialog({ definition, version, onChange, onClose }: Props): ReactNode {
  const { kind, name, version: latest } = definition;
  const navigate = useNavigate();
  const { role } = useSession().workspace;
  const { data, error } = useLoad(
    VersionPairDocument,
    { kind, name, version, other: latest },
    { cache: false },
  );
  const untrusted = !data?.chosen.trusted;
  const trusted = isTrustedWrite({
    role,
    direct: !untrusted,
    base: definition.trusted ? 'trusted' : 'untrusted',
  });

  async function restore(): Promise<void> {
    if (!data) return;
    const base = { id: definition.id, version: data.other.version };
    await saveVersion(asDocument(data.chosen.document), base, { untrusted }).finally(onChange);
    await navigate({ to: '.', search: {} });
  }

  return (
    <ConfirmDialog
      title={`Restore version ${version}?`}
      confirmLabel="Restore"
      size={720}
      disabled={!data}
      onConfirm={restore}
      onClose={onClose}
    >
      {data ? (
        <>
          <Text size="sm">
            It is saved again as version {latest + 1}
            {hasTrust(kind) && `, which will be ${trusted ? 'trusted' : 'untrusted'}`}. The versions between
            stay in the history.
          </Text>
          <Labelled label={`Changes from version ${data.other.version}, the latest`}>
            <Diff
              label="What restoring changes"
              before={asDocument(data.other.document)}
              after={asDocument(data.chosen.document)}
            />
          </Labelled>
        </>
      ) : error ? (
        <ErrorNote error={error} />
      ) : (
        <Loading />
      )}
    </ConfirmDialog>
  );
}
