import { client } from '../../../api/client';
import type { ModelSetupStateQuery } from './setup.generated';

export type Setup = ModelSetupStateQuery;

/** Those that a model can use now. */
export function usableProviders({ modelSetup, providerDefinitions }: Setup): string[] {
  return [...providerDefinitions.nodes, ...modelSetup.providers.filter(({ configured }) => configured)].map(
    ({ name }) => name,
  );
}

/** Several views on one page can say that there is no model, and each has a query of its own. */
export function refreshModels(): void {
  const names = ['ModelSetupState', 'ModelDefinitions', 'EditorModels'];
  // A view shows its own failure to load.
  client
    .refetchQueries({ include: 'active', onQueryUpdated: ({ queryName = '' }) => names.includes(queryName) })
    .catch(() => undefined);
}
