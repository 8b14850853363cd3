import type { ConfigDefinition } from '@forge/domain';
import { useMemo } from 'react';
import { useLoad } from '../../api/query';
import { asDocument } from '../definitions/documents';
import { ConfigValuesDocument } from './configs.generated';

/** The workspace's configs, for the editor to offer. */
export function useConfigs(): ConfigDefinition[] {
  const nodes = useLoad(ConfigValuesDocument, {}).data?.definitions.nodes;
  return useMemo(() => nodes?.map(({ document }) => asDocument<'config'>(document)) ?? [], [nodes]);
}
