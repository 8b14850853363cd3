import { useMutation } from '@apollo/client/react';
import { Button, Checkbox, Group, Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { notifyDone } from '../../ui/notify';
import { ErrorNote, Loading } from '../../ui/states';
import { type Chosen, StandIns } from '../definitions/import/stand-ins';
import { listOf } from '../definitions/words';
import type { Bundle } from './bundle';
import { type Plan, PlanView } from './bundle-plan';
import { ImportBundleDocument, PlanBundleDocument } from './plugins.generated';

const isError = ({ severity }: Plan['problems'][number]): boolean => severity === 'error';

/** Why the plan cannot be carried out yet. */
function obstacleOf({ refusal, problems, members, strangers }: Plan, overwrite: boolean): string | undefined {
  if (refusal) return 'It cannot be imported.';
  if (strangers.length > 0 && problems.some(isError)) return 'Choose who takes each person’s place.';
  if (problems.some(isError)) return 'Correct the errors, then choose it again.';
  if (members.some(({ clashes }) => clashes) && !overwrite) return 'Say whether to overwrite.';
  return members.every(({ action }) => action === 'unchanged')
    ? 'This workspace has all of it already.'
    : undefined;
}

export function BundleReview({ bundle }: { bundle: Bundle }): ReactNode {
  const navigate = useNavigate();
  const [standIns, setStandIns] = useState<Chosen>({});
  const people = Object.entries(standIns).map(([from, to]) => ({ from, to }));
  const { data, error, refresh } = useLoad(PlanBundleDocument, { bundle, people }, { cache: false });
  const [send, sending] = useMutation(ImportBundleDocument);
  // It holds for the plan that it was given on.
  const [agreed, setAgreed] = useState<string>();
  if (!data) return error ? <ErrorNote error={error} /> : <Loading />;
  const plan = data.planBundle;
  const { plugin, revision, members } = plan;
  const overwrite = agreed === revision;
  const clashes = members.filter((member) => member.clashes);
  const obstacle = obstacleOf(plan, overwrite);

  async function carryOut(): Promise<void> {
    await send({ variables: { bundle, revision, overwrite, people } });
    notifyDone(`Imported ${plugin ?? listOf(members)}.`);
    await (plugin
      ? navigate({ to: '/plugins/$name/{-$tab}', params: { name: plugin } })
      : navigate({ to: '/skills' }));
  }

  return (
    <>
      <StandIns strangers={plan.strangers} chosen={standIns} onChange={setStandIns} />
      <PlanView plan={plan} />
      {clashes.length > 0 && (
        <Checkbox
          label={`Overwrite ${listOf(clashes)}`}
          description="Each becomes a new version of yours. The earlier ones stay in its history."
          checked={overwrite}
          onChange={({ target }) => setAgreed(target.checked ? revision : undefined)}
        />
      )}
      <ErrorNote error={sending.error} />
      <Group justify="end" gap="xs">
        <Text size="sm" c="dimmed" role="status" flex={1}>
          {obstacle}
        </Text>
        <Button variant="default" onClick={refresh}>
          Check again
        </Button>
        <Button
          disabled={obstacle !== undefined}
          loading={sending.loading}
          onClick={() => void carryOut().catch(refresh)}
        >
          Import
        </Button>
      </Group>
    </>
  );
}
