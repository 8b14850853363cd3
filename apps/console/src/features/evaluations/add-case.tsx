import { useMutation } from '@apollo/client/react';
import { Button } from '@mantine/core';
import { Check, FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import { ButtonLink } from '../../ui/links';
import { notifyError } from '../../ui/notify';
import { AddRunAsCaseDocument } from './evaluations.generated';

export function AddCaseButton({ runId }: { runId: string }): ReactNode {
  const [add, { data, loading }] = useMutation(AddRunAsCaseDocument, { variables: { runId } });
  const name = data?.addRunAsCase.name;
  if (!useHasRole('builder')) return null;
  return name ? (
    <ButtonLink
      to="/evaluations/$name/{-$tab}"
      params={{ name, tab: 'edit' }}
      variant="default"
      leftSection={<Check />}
    >
      Added to {name}
    </ButtonLink>
  ) : (
    <Button
      variant="default"
      leftSection={<FlaskConical />}
      loading={loading}
      onClick={() => void add().catch(notifyError)}
    >
      Add as a case
    </Button>
  );
}
