import { useMutation, useQuery } from '@apollo/client/react';
import { namespaceOf, type SourceFile } from '@forge/domain';
import { Button, Group, Radio, Stack, Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { Unanswered } from '../../../api/errors';
import { formatCount } from '../../../ui/format';
import { notifyDone } from '../../../ui/notify';
import { ErrorNote, Loading } from '../../../ui/states';
import { listOf, pathOf } from '../words';
import { ImportDefinitionsDocument } from '../writes.generated';
import { type ClashChoice, PlanImportDocument } from './import.generated';
import { Items, Missing, type Plan, Problems } from './plan';
import { type Chosen, StandIns } from './stand-ins';

const isWrite = ({ action }: Pick<Plan['items'][number], 'action'>): boolean =>
  action === 'create' || action === 'update';

/** Why the plan cannot be carried out yet. */
function obstacleOf(
  { missing, problems, clashes, strangers, items }: Plan,
  onClash: ClashChoice | undefined,
): string | undefined {
  if (missing.length > 0) return 'Connect what is missing, then check again.';
  if (clashes.length > 0 && !onClash) return 'Choose overwrite or copy.';
  if (problems.some(({ severity }) => severity === 'error'))
    return strangers.length > 0
      ? 'Choose who takes each person’s place.'
      : 'Correct the errors, then choose the file again.';
  return items.some(isWrite) ? undefined : 'This workspace has all of it already.';
}

export function Review({ file }: { file: SourceFile }): ReactNode {
  const navigate = useNavigate();
  const [onClash, setOnClash] = useState<ClashChoice>();
  const [standIns, setStandIns] = useState<Chosen>({});
  const people = Object.entries(standIns).map(([from, to]) => ({ from, to }));
  const variables = { files: [file], onClash, people };
  const planning = useQuery(PlanImportDocument, {
    variables,
    fetchPolicy: 'no-cache',
    notifyOnNetworkStatusChange: false,
  });
  const [send, sending] = useMutation(ImportDefinitionsDocument);
  // A failure shows through `planning.error`.
  const check = (): void => void planning.refetch().catch(() => undefined);
  /** An import that got no answer keeps its plan. A new plan would make a second copy beside the first. */
  const checkUnlessInDoubt = (error: unknown): void => void (error instanceof Unanswered || check());
  // What was missing is connected in another tab.
  useWindowEvent('focus', () => sending.loading || checkUnlessInDoubt(sending.error));

  const plan = (planning.data ?? planning.previousData)?.planImport;
  if (!plan) return planning.error ? <ErrorNote error={planning.error} /> : <Loading />;
  const obstacle = obstacleOf(plan, onClash);

  async function carryOut({ items }: Plan): Promise<void> {
    const baseVersions = items.filter(isWrite).map(({ kind, name, baseVersion, definitionId }) => ({
      kind,
      name,
      version: baseVersion,
      id: definitionId,
    }));
    const { data } = await send({ variables: { ...variables, baseVersions } });
    const written = data?.plan.items.filter(isWrite) ?? [];
    notifyDone(
      `Imported ${written.length > 3 ? formatCount(written.length, 'definition') : listOf(written)}.`,
    );
    const [only] = written;
    if (only && written.length === 1 && namespaceOf(only.kind) === 'runnable') {
      return navigate({ to: pathOf(only.kind), params: { name: only.name } });
    }
    return navigate({ to: written.some(({ kind }) => kind === 'workflow') ? '/workflows' : '/agents' });
  }

  return (
    <>
      <Missing missing={plan.missing} />
      {plan.clashes.length > 0 && (
        <Radio.Group
          label={plan.clashes.length > 1 ? 'These names are in use' : 'A name is in use'}
          description={`The file differs from what this workspace has for ${listOf(plan.clashes)}.`}
          value={onClash ?? null}
          onChange={(value) => {
            sending.reset();
            setOnClash(value === 'copy' ? 'copy' : 'overwrite');
          }}
        >
          <Stack gap="xs" mt="xs">
            <Radio
              value="copy"
              label="Import as a copy"
              description="It gets a new name, and yours stays as it is."
            />
            <Radio
              value="overwrite"
              label="Overwrite"
              description="It becomes a new version of yours. The earlier ones stay in its history."
            />
          </Stack>
        </Radio.Group>
      )}
      <StandIns strangers={plan.strangers} chosen={standIns} onChange={setStandIns} />
      <Items items={plan.items} undecided={onClash ? [] : plan.clashes} />
      <Problems problems={plan.problems} />
      <ErrorNote error={sending.error ?? planning.error} />
      <Group justify="end" gap="xs">
        <Text size="sm" c="dimmed" role="status" flex={1}>
          {obstacle}
        </Text>
        <Button variant="default" disabled={sending.error instanceof Unanswered} onClick={check}>
          Check again
        </Button>
        <Button
          disabled={obstacle !== undefined || !planning.data}
          loading={sending.loading}
          onClick={() => void carryOut(plan).catch(checkUnlessInDoubt)}
        >
          Import
        </Button>
      </Group>
    </>
  );
}
