import type { Runnable } from '@forge/domain';
import { Button, Menu, Text } from '@mantine/core';
import { CircleAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '../../ui/format';
import { useEditing } from './context';
import classes from './fields/fields.module.css';
import { type Problem, sentenceOf } from './problems';
import { placeLabel } from './words';

const MOST_LISTED = 50;

function placeOf(edited: Runnable, { field }: Problem): string {
  return placeLabel(
    edited,
    [...field.matchAll(/\[(\d+)\]|[^.[]+/g)].map(([key, index]) => (index ? Number(index) : key)),
  );
}

interface Props {
  problems: Problem[];
  byLine: boolean;
  onPick: (problem: Problem) => void;
}

/** Every problem, wherever in the wizard its field is. */
export function ProblemMenu({ problems, byLine, onPick }: Props): ReactNode {
  const { edited } = useEditing();
  if (problems.length === 0) return null;
  const blocks = problems.some(({ severity }) => severity === 'error');
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="default"
          size="xs"
          c={blocks ? 'var(--tone-bad)' : 'var(--tone-attention)'}
          leftSection={blocks ? <CircleAlert /> : <TriangleAlert />}
        >
          {formatCount(problems.length, blocks ? 'problem' : 'warning')}
        </Button>
      </Menu.Target>
      <Menu.Dropdown className={classes.menu} tabIndex={0}>
        {problems.slice(0, MOST_LISTED).map((problem, index) => (
          <Menu.Item key={index} onClick={() => onPick(problem)}>
            <Text size="xs" c="dimmed">
              {byLine ? `Line ${problem.line}` : placeOf(edited, problem)}
            </Text>
            {sentenceOf(problem)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
