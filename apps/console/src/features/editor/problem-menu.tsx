import { Button, Menu, Text } from '@mantine/core';
import { CircleAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '../../ui/format';
import classes from './fields/fields.module.css';
import { type Problem, sentenceOf, stepIndexOf } from './problems';
import { placeLabel } from './words';

const MOST_LISTED = 50;

function placeOf(problem: Problem): string {
  const [root = '', , field] = problem.field.split(/[.[\]]+/);
  const index = stepIndexOf(problem);
  return placeLabel(index === undefined ? [root] : [root, index, ...(field ? [field] : [])]);
}

interface Props {
  problems: Problem[];
  byLine: boolean;
  onPick: (problem: Problem) => void;
}

/** Every problem, wherever in the wizard its field is. */
export function ProblemMenu({ problems, byLine, onPick }: Props): ReactNode {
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
              {byLine ? `Line ${problem.line}` : placeOf(problem)}
            </Text>
            {sentenceOf(problem)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
