import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Note } from '../../ui/states';
import { Unloaded } from '../../ui/when-loaded';
import { TriggerList } from './trigger-list';
import { WithTarget } from './with-target';

/** The Triggers tab, and the heart of the wizard's fourth step. */
export function TargetTriggers({ name }: { name: string }): ReactNode {
  return (
    <WithTarget name={name} otherwise={({ error, refresh }) => <Unloaded error={error} refresh={refresh} />}>
      {(definition) => {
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
    </WithTarget>
  );
}
