import type { ConfigDefinition, JsonObject } from '@forge/domain';
import { useMemo } from 'react';
import { useLoad } from '../../api/query';
import { asDocument } from '../definitions/documents';
import { ConfigValuesDocument, LiveConfigsDocument } from './configs.generated';

/** The workspace's configs, for the editor to offer. */
export function useConfigs(): ConfigDefinition[] {
  const nodes = useLoad(ConfigValuesDocument, {}).data?.definitions.nodes;
  return useMemo(() => nodes?.map(({ document }) => asDocument<'config'>(document)) ?? [], [nodes]);
}

/** By name, the values that runs and triggers get now. */
export function useLiveConfigs(): JsonObject {
  const nodes = useLoad(LiveConfigsDocument, {}).data?.definitions.nodes ?? [];
  const live = nodes.map(({ document, trustedDocument }) =>
    asDocument<'config'>(trustedDocument ?? document),
  );
  return Object.fromEntries(live.map(({ name, value }) => [name, value]));
}
