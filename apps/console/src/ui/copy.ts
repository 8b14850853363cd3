import { useClipboard } from '@mantine/hooks';
import { useEffect } from 'react';
import { notifyError } from './notify';

/** A page served over plain HTTP has no clipboard, so a copy can fail. */
export function useCopy(): { copy: (text: string) => void; copied: boolean } {
  const { copy, copied, error } = useClipboard();
  useEffect(() => {
    if (error) notifyError(new Error('The browser would not copy it. Select it and copy it yourself.'));
  }, [error]);
  return { copy, copied };
}
