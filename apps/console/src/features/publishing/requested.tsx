import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Labelled } from '../../ui/page';
import { Note } from '../../ui/states';
import type { ApprovalCardFragment } from '../approvals/approvals.generated';
import { DiffText } from '../editor/diff';
import { ReviewLink } from './draft-note';

/** On the card of an open request to publish: exactly what approving changes. */
export function Requested({ items }: { items: NonNullable<ApprovalCardFragment['publishes']> }): ReactNode {
  const [first] = items;
  return (
    <>
      {items.map(({ definition: { id, kind, name, trustedVersion }, against, diff, obstacle }) => (
        <Labelled
          key={id}
          label={
            against
              ? `Changes to ${kind}/${name} since version ${against}, which is live`
              : `The whole of ${kind}/${name}`
          }
        >
          {obstacle && <Note tone="bad">{obstacle}</Note>}
          <DiffText label={`Changes to ${name}`} diff={diff} />
          {against !== null && trustedVersion === null && (
            <Text size="sm" mt="xs">
              No version of it is trusted, so approving vouches for all of it. The review shows the whole.
            </Text>
          )}
        </Labelled>
      ))}
      {first && (
        <Text size="sm">
          <ReviewLink of={first.definition} version={first.version.version}>
            Open the review
          </ReviewLink>{' '}
          to see what will use it, and to try it.
        </Text>
      )}
    </>
  );
}
