import { formatDuration, parseDuration } from '@forge/domain';
import { Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { NumberInput } from '../../ui/number-input';

const UNITS = [
  { label: 'Days', letter: 'd' },
  { label: 'Hours', letter: 'h' },
  { label: 'Minutes', letter: 'm' },
  { label: 'Seconds', letter: 's' },
];

/** Empty for what is no duration. */
function tidied(text: string): string {
  try {
    return formatDuration(parseDuration(text));
  } catch {
    return '';
  }
}

interface Props {
  label: string;
  /** Read once. */
  first: string;
  onChange: (duration: string) => void;
}

/** A duration in days, hours and minutes, and in seconds too if it came with some. */
export function SpanField({ label, first, onChange }: Props): ReactNode {
  const [amounts, setAmounts] = useState<(number | string)[]>(() => {
    // What was typed here is read as it is, as it may be more than a duration can hold.
    const text = /^(\d+[dhms])+$/.test(first) ? first : tidied(first);
    const all = UNITS.map(({ letter }) => Number(new RegExp(`(\\d+)${letter}(?!s)`).exec(text)?.[1] ?? 0));
    return all.at(-1) === 0 ? all.slice(0, -1) : all;
  });
  function change(next: (number | string)[]): void {
    setAmounts(next);
    const parts = UNITS.map(({ letter }, index) => (next[index] ? `${next[index]}${letter}` : ''));
    onChange(parts.join('') || '0s');
  }
  return (
    <div role="group" aria-label={label}>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Group grow gap="sm">
        {amounts.map((amount, index) => (
          <NumberInput
            key={index}
            label={UNITS[index]?.label}
            allowDecimal
            value={amount}
            onChange={(typed) => change(amounts.with(index, typed))}
          />
        ))}
      </Group>
    </div>
  );
}
