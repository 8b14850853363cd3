import { parseDuration } from '@forge/domain';
import { Group, NumberInput, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';

const UNITS = [
  { label: 'Days', letter: 'd', ms: 86_400_000, most: Infinity },
  { label: 'Hours', letter: 'h', ms: 3_600_000, most: 24 },
  { label: 'Minutes', letter: 'm', ms: 60_000, most: 60 },
  { label: 'Seconds', letter: 's', ms: 1000, most: 60 },
];

interface Props {
  label: string;
  /** Read once. */
  first: string;
  onChange: (duration: string) => void;
}

/** A duration in days, hours and minutes, and in seconds too if it came with some. */
export function SpanField({ label, first, onChange }: Props): ReactNode {
  const [amounts, setAmounts] = useState<(number | string)[]>(() => {
    const total = parseDuration(first);
    const all = UNITS.map(({ ms, most }) => Math.floor(total / ms) % most);
    return all.at(-1) === 0 ? all.slice(0, -1) : all;
  });
  function change(next: (number | string)[]): void {
    setAmounts(next);
    const parts = UNITS.map(({ letter }, index) => (Number(next[index]) ? `${next[index]}${letter}` : ''));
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
            min={0}
            allowDecimal={false}
            allowNegative={false}
            hideControls
            value={amount}
            onChange={(typed) => change(amounts.with(index, typed))}
          />
        ))}
      </Group>
    </div>
  );
}
