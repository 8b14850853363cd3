import type { DefinitionKind } from '@forge/domain';
import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { notifyDone } from '../../ui/notify';
import { Labelled } from '../../ui/page';
import { ErrorNote, Loading } from '../../ui/states';
import { tellWarnings } from '../definitions/write';
import { DiffText } from '../editor/diff';
import { PlanRollBackDocument, RollBackDocument } from './publishing.generated';

export function useMayRollBack({
  version,
  trustedVersion,
}: {
  version: number;
  trustedVersion: number | null;
}): boolean {
  return useHasRole(trustedVersion === null ? 'builder' : 'admin') && version > 1;
}

interface Props {
  of: { kind: DefinitionKind; name: string };
  /** Default: the one that was live before the latest. */
  to?: number;
  onDone: () => unknown;
  onClose: () => void;
}

export function RollBackDialog({ of: { kind, name }, to, onDone, onClose }: Props): ReactNode {
  const { data, error, refresh } = useLoad(PlanRollBackDocument, { kind, name, to }, { cache: false });
  const plan = data?.planRollBack;

  async function rollBack(): Promise<void> {
    if (!plan) return;
    const variables = { kind, name, to, from: plan.from };
    const done = await client.mutate({ mutation: RollBackDocument, variables }).catch((failure: unknown) => {
      refresh();
      throw failure;
    });
    notifyDone(`Rolled back to version ${plan.to.version}.`);
    tellWarnings(done.data?.rollBack.problems ?? []);
    await onDone();
  }

  return (
    <ConfirmDialog
      title={plan ? `Roll ${name} back to version ${plan.to.version}?` : `Roll ${name} back?`}
      confirmLabel="Roll back"
      size={720}
      disabled={!plan}
      onConfirm={rollBack}
      onClose={onClose}
    >
      {plan ? (
        <>
          <Text size="sm">
            A copy of it is published, and triggers and callers get that at once. Runs that are under way keep
            their version, and every version stays in the history.
          </Text>
          <Labelled label={`Changes from version ${plan.from}, the latest`}>
            <DiffText label="What rolling back changes" diff={plan.diff} />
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
