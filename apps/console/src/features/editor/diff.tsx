import { type Definition, diffDefinitions } from '@forge/domain';
import { Text } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import classes from './editor.module.css';

function Line({ line }: { line: string }): ReactNode {
  const text = `${line.charAt(0)} ${line.slice(1)}`;
  if (line.startsWith('+')) return <ins data-tone="good">{text}</ins>;
  if (line.startsWith('-')) return <del data-tone="bad">{text}</del>;
  return line.startsWith('@@') ? <span data-tone="neutral">⋯</span> : <span>{text}</span>;
}

/** The lines of YAML that differ. With no `before`, all of them. */
export function Diff({
  before,
  after,
  label,
}: {
  before: Definition | null;
  after: Definition;
  label: string;
}): ReactNode {
  return <DiffText label={label} diff={useMemo(() => diffDefinitions(before, after), [before, after])} />;
}

/** A unified diff of one file, without its heading. */
export function DiffText({ diff, label }: { diff: string; label: string }): ReactNode {
  const lines = diff
    .split('\n')
    .slice(3, -1)
    .filter((line) => !line.startsWith('\\'));
  if (lines.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        There is no difference.
      </Text>
    );
  }
  return (
    <div role="group" aria-label={label} className={classes.diff}>
      {lines.map((line, index) => (
        <Line key={index} line={line} />
      ))}
    </div>
  );
}
