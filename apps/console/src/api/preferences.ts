import type { JsonObject } from '@forge/domain';
import { useState } from 'react';
import { client } from './client';
import { PreferencesDocument, SetPreferenceDocument } from './preferences.generated';
import { useLoad } from './query';

/** A choice that follows the person to any browser. It is undefined while it loads; the first choice is the default. */
export function usePreference<Choice extends string | boolean>(
  key: string,
  choices: readonly [Choice, ...Choice[]],
): [Choice | undefined, (choice: Choice) => Promise<void>] {
  const { data, error } = useLoad(PreferencesDocument, {});
  const [chosen, setChosen] = useState<Choice>();
  const stored = (data?.preferences as JsonObject | undefined)?.[key];

  async function choose(value: Choice): Promise<void> {
    setChosen(value);
    const saved = await client
      .mutate({ mutation: SetPreferenceDocument, variables: { key, value } })
      .catch((failure: unknown) => {
        setChosen(undefined);
        throw failure;
      });
    client.writeQuery({ query: PreferencesDocument, data: { preferences: saved.data?.setPreference ?? {} } });
  }

  const known = data || error ? (choices.find((choice) => choice === stored) ?? choices[0]) : undefined;
  return [chosen ?? known, choose];
}
