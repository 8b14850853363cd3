import { Button, type ButtonProps } from '@mantine/core';
import { Check, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCopy } from './copy';

export function CopyButton({ text, ...look }: { text: string } & ButtonProps): ReactNode {
  const { copy, copied } = useCopy();
  return (
    <Button {...look} leftSection={copied ? <Check /> : <Copy />} onClick={() => copy(text)}>
      {copied ? 'Copied' : 'Copy'}
    </Button>
  );
}
