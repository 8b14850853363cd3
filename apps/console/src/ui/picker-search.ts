import { useDebouncedValue } from '@mantine/hooks';
import { type FocusEventHandler, useState } from 'react';

/** What a picker asks the server for. It shows the `chosen` label as its text, and that is no search. */
export function usePickerSearch(
  chosen?: string | null,
): [search: string, onType: (text: string) => void, typed: string] {
  const [typed, setTyped] = useState('');
  return [useDebouncedValue(typed === chosen ? '' : typed, 200)[0], setTyped, typed];
}

/** A picker's `onBlur`: a name that was typed in full is chosen, where it would otherwise be dropped. */
export function takingTyped(
  names: string[],
  chosen: string | null | undefined,
  choose: (name: string) => void,
): FocusEventHandler<HTMLInputElement> {
  return ({ target }) => {
    const typed = target.value.trim();
    const name = names.includes(typed)
      ? typed
      : names.find((each) => each.toLowerCase() === typed.toLowerCase());
    if (name && name !== chosen) choose(name);
  };
}
