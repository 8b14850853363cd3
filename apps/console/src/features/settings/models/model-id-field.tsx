import { Autocomplete, Loader } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { type ReactNode, useEffect, useState } from 'react';
import { client } from '../../../api/client';
import { readError } from '../../../api/errors';
import { Note } from '../../../ui/states';
import type { ModelValues } from './model-form';
import { ListProviderModelsDocument, type ListProviderModelsMutation } from './models.generated';

type Listing = ListProviderModelsMutation['listProviderModels'];
export type Listed = Listing['models'][number];

/** Undefined while the provider is being asked. */
function useListing(provider: string): Listing | undefined {
  const [listings, setListings] = useState(new Map<string, Listing>());
  useEffect(() => {
    const keep = (listing: Listing): void => setListings((known) => new Map(known).set(provider, listing));
    client.mutate({ mutation: ListProviderModelsDocument, variables: { name: provider } }).then(
      ({ data }) => data && keep(data.listProviderModels),
      (error: unknown) => keep({ error: readError(error).message, models: [] }),
    );
  }, [provider]);
  return listings.get(provider);
}

interface Props {
  form: UseFormReturnType<ModelValues>;
  onPick: (model: Listed) => void;
}

/** Offers the models that the provider lists, and takes any other id too. */
export function ModelIdField({ form, onPick }: Props): ReactNode {
  const listing = useListing(form.values.provider);
  const models = new Map(listing?.models.map((model) => [model.modelId, model]));
  return (
    <>
      <Autocomplete
        label="Model id"
        description="What the provider calls it. Pick one from its list, or type it."
        data={[...models.keys()]}
        limit={100}
        rightSection={!listing && <Loader size="xs" />}
        comboboxProps={{ keepMounted: false }}
        onOptionSubmit={(id) => onPick(models.get(id)!)}
        data-autofocus
        {...form.getInputProps('id')}
      />
      {listing?.error && (
        <Note tone="attention" title="Its models could not be listed">
          {listing.error}
        </Note>
      )}
    </>
  );
}
