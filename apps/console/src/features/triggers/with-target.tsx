import { asTriggered } from '@forge/domain';
import type { ReactNode } from 'react';
import { type Loaded, useLoad } from '../../api/query';
import { asRunnable } from '../definitions/documents';
import type { Target } from './trigger';
import { TriggeredVersionDocument, TriggerTargetDocument } from './triggers.generated';

interface Props {
  name: string;
  /** While it loads, or cannot be loaded. */
  otherwise: (query: Loaded<unknown>) => ReactNode;
  children: (target: Target) => ReactNode;
}

/** Loads a trigger's target, with the variables of the version that triggers run. */
export function WithTarget(props: Props): ReactNode {
  const query = useLoad(TriggerTargetDocument, { name: props.name }, { cache: false });
  const target = query.data?.definition;
  if (!target) return props.otherwise(query);
  const { version, trustedVersion } = target;
  if (trustedVersion === null || trustedVersion === version) return props.children(target);
  return <WithTrusted {...props} target={target} version={trustedVersion} />;
}

function WithTrusted({
  name,
  target,
  version,
  otherwise,
  children,
}: Props & { target: Target; version: number }): ReactNode {
  const query = useLoad(TriggeredVersionDocument, { name, version });
  const trusted = query.data?.definitionVersion.document;
  if (!trusted) return otherwise(query);
  return children({ ...target, document: asTriggered(asRunnable(target.document), asRunnable(trusted)) });
}
