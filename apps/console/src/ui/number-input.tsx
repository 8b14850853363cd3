import { TextInput, type TextInputProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { type Entry, numberFault, readNumber } from './numbers';

export interface NumberInputProps extends Omit<TextInputProps, 'value' | 'onChange'> {
  value?: Entry;
  /** Gets the text itself while that is no number. */
  onChange: (entry: Entry) => void;
  /** Default: false. */
  allowDecimal?: boolean;
  /** What an empty box stands for. Default: no number. */
  whenEmpty?: Entry;
}

/** In place of Mantine's, which drops what it cannot read and so makes 5 of 0,5. */
export function NumberInput(props: NumberInputProps): ReactNode {
  const { value = '', onChange, allowDecimal, whenEmpty = '', error, ...rest } = props;
  // Kept as typed, so that "0.0" can go on to be "0.05".
  const [typed, setTyped] = useState<string>();
  const read = (text: string): Entry => (text.trim() === '' ? whenEmpty : readNumber(text, !allowDecimal));
  return (
    <TextInput
      autoComplete="off"
      inputMode={allowDecimal ? 'decimal' : 'numeric'}
      {...rest}
      value={typed !== undefined && read(typed) === value ? typed : String(value)}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(read(target.value));
      }}
      error={numberFault(value) ?? error}
    />
  );
}
