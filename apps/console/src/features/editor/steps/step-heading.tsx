import { approvalOf, linksFrom, objectOf, type Step, stepKind, stepKinds } from '@forge/domain';
import type { ReactNode } from 'react';
import { formatCount } from '../../../ui/format';
import { Tag } from '../../../ui/status';
import { stepTitle } from '../words';
import { editorOf } from './kinds';
import classes from './steps.module.css';

const JUMPS: Record<string, string> = {
  goto: 'Go to',
  onError: 'On error',
  onReject: 'If rejected',
  onTimeout: 'On time-out',
};

function jumpsOf(step: Step, ids: string[]): string[] {
  const jumps = linksFrom(step).filter(({ how }) => how === 'jumps');
  const words = jumps.map(({ to, path }) => {
    const field = String(path[0] === 'goto' ? 'goto' : path.at(-1));
    return `${JUMPS[field] ?? 'Go to'} → ${ids.indexOf(to) + 1 || '?'}`;
  });
  return [...new Set(words)];
}

/** `{{steps.draft.text}}` as `[step 2.text]`. */
function numbered(text: string, ids: string[]): string {
  return text.replace(/\{\{\s*steps\.([\w-]+)([^{}]*)\}\}/g, (whole, id: string, path: string) =>
    ids.includes(id) ? `[step ${ids.indexOf(id) + 1}${path.trim()}]` : whole,
  );
}

interface Props {
  step: Step;
  /** Of all the steps, in order. */
  ids: string[];
  problems?: number;
}

/** A step's number, title and what it does, at a glance. */
export function StepHeading({ step, ids, problems = 0 }: Props): ReactNode {
  const editor = editorOf(step);
  const summary = editor.summary?.(step) ?? stepKinds[stepKind(step)].summary(objectOf(step));
  return (
    <>
      <span className={classes.number}>{ids.indexOf(step.id) + 1}</span>
      <span className={classes.words}>
        <span className={classes.title}>{stepTitle(step)}</span>
        <span className={classes.summary}>
          <editor.icon /> {numbered(summary.slice(0, 200), ids) || editor.label}
        </span>
      </span>
      <span className={classes.tags}>
        {problems > 0 && <Tag tone="bad">{formatCount(problems, 'problem')}</Tag>}
        {step.if !== undefined && <Tag>Only if</Tag>}
        {step.undo && <Tag>Has an undo</Tag>}
        {approvalOf(step) && <Tag tone="attention">Asks</Tag>}
        {step.each !== undefined && <Tag>Each item</Tag>}
        {step.memory && <Tag>{step.memory === 'clear' ? 'Clears memory' : 'Writes memory'}</Tag>}
        {step.stop && <Tag>{'if' in step.stop || 'when' in step.stop ? 'May stop' : 'Stops'}</Tag>}
        {jumpsOf(step, ids).map((words) => (
          <Tag key={words} tone="active">
            {words}
          </Tag>
        ))}
      </span>
    </>
  );
}
