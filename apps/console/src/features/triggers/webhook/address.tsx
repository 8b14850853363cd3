import type { DefinitionOf, SigningScheme } from '@forge/domain';
import { Code, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Snippet } from '../../../ui/snippet';
import { useLiveConfigs } from '../../configs/use-configs';
import { asRunnable } from '../../definitions/documents';
import { deliveryFor } from '../../editor/triggers/snippets';
import { ShownOnce } from '../../settings/shown-once';
import type { Target } from '../trigger';
import { SCHEME_NAMES } from './signing';

interface Props {
  /** Default: a shell variable in its place. */
  url?: string;
  target: Target;
  webhook: Pick<DefinitionOf<'webhook'>, 'vars' | 'message' | 'filter'>;
  scheme: SigningScheme | null | undefined;
}

export function CurlLine({ url, target, webhook, scheme }: Props): ReactNode {
  const { line, passes } = deliveryFor(asRunnable(target.document), webhook, url, useLiveConfigs());
  return (
    <>
      <Snippet label="Try it" text={line} />
      {!passes && (
        <Text size="xs" c="dimmed">
          First change its values so that this holds: <Code>{webhook.filter}</Code>
        </Text>
      )}
      {scheme && (
        <Text size="xs" c="dimmed">
          A delivery also needs a {SCHEME_NAMES[scheme]} signature, which this line does not make.
        </Text>
      )}
    </>
  );
}

export function AddressDialog({
  onClose,
  ...props
}: Props & { url: string; onClose: () => void }): ReactNode {
  return (
    <ShownOnce
      title="The webhook’s address"
      label="Address"
      value={props.url}
      below={<CurlLine {...props} />}
      onClose={onClose}
    >
      Whoever has it can start {props.target.name}, so keep it as you would a password.
    </ShownOnce>
  );
}
