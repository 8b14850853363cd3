import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { WhenLoaded } from '../../ui/paged-list';
import { Note } from '../../ui/states';
import { TriggerList } from './trigger-list';
import { TriggerTargetDocument } from './triggers.generated';

/** The Triggers tab, and the heart of the wizard's fourth step. */
export function TargetTriggers({ name }: { name: string }): ReactNode {
  const query = useLoad(TriggerTargetDocument, { name }, { cache: false });
  return (
    <WhenLoaded query={query}>
      {({ definition }) => {
        const { utility, version, trustedVersion } = definition;
        if (utility)
          return <Note tone="neutral">It is a utility: only other agents and workflows start it.</Note>;
        return (
          <Stack gap="sm">
            {trustedVersion !== null && trustedVersion !== version && (
              <Note tone="attention">
                These run version {trustedVersion} until an admin trusts version {version}.
              </Note>
            )}
            <TriggerList target={definition} />
          </Stack>
        );
      }}
    </WhenLoaded>
  );
}
