import { type Json, parseJsonText } from '@forge/domain';
import { type ReactNode, useState } from 'react';
import { type FieldProps, ProseField } from '../editor/fields/basic';
import { Slot } from '../editor/slot';

/** Text, which is kept as a structure once it reads as a JSON object or list. */
export function ValueText({
  slot,
  ...props
}: FieldProps<Json> & { 'aria-label'?: string; minRows?: number }): ReactNode {
  const [typed, setTyped] = useState<string>();
  const { value = '' } = slot;
  const text = new Slot<string | undefined>(
    typed ?? (typeof value === 'string' ? value : JSON.stringify(value, null, 2)),
    slot.path,
    (given) => {
      const next = given as string | undefined;
      setTyped(next ?? '');
      slot.set((next && /^\s*[[{]/.test(next) && parseJsonText(next)) || next);
    },
  );
  return (
    <ProseField slot={text} maxRows={10} withAsterisk={false} onBlur={() => setTyped(undefined)} {...props} />
  );
}
