import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';

/** What a picker asks the server for. It shows the `chosen` label as its text, and that is no search. */
export function usePickerSearch(
  chosen?: string | null,
): [search: string, onType: (text: string) => void, typed: string] {
  const [typed, setTyped] = useState('');
  return [useDebouncedValue(typed === chosen ? '' : typed, 200)[0], setTyped, typed];
}
