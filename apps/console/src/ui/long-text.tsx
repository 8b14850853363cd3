import { Anchor } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { formatCount } from './format';

/** A browser takes seconds to lay out megabytes, so each click adds at most this. */
const MORE_CHARS = 100_000;

export function MoreButton({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <Anchor
      component="button"
      type="button"
      size="xs"
      ff="text"
      fw={500}
      display="block"
      py={4}
      onClick={onClick}
    >
      {children}
    </Anchor>
  );
}

/** Text exactly as it is. It shows the start of a long one, and says how much is left. */
export function LongText({ text, limit = 4000 }: { text: string; limit?: number }): ReactNode {
  const [extra, setExtra] = useState(0);
  const left = text.length - limit - extra;
  return (
    <span style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
      {text.slice(0, limit + extra)}
      {left > 0 && (
        <MoreButton onClick={() => setExtra(extra + MORE_CHARS)}>
          Show more ({formatCount(left, 'character')} left)
        </MoreButton>
      )}
    </span>
  );
}
