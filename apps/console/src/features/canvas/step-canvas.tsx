import type { RunStatus, StepChange } from '@forge/domain';
import { lazy, type ReactNode, Suspense } from 'react';
import type { Tone } from '../../ui/status';
import classes from './canvas.module.css';

const Flow = lazy(async () => ({ default: (await import('./flow')).Flow }));

export const STEP_MARKS: Record<StepChange['change'], { label: string; tone: Tone }> = {
  new: { label: 'New', tone: 'good' },
  changed: { label: 'Changed', tone: 'attention' },
  removed: { label: 'Removed', tone: 'bad' },
};

interface StepState {
  /** Of its latest visit. */
  status: RunStatus;
  visits: number;
}

export interface StepCanvasProps {
  /** A definition's steps, with whatever errors they have. */
  steps: readonly unknown[];
  /** Its `finally`. */
  finalSteps?: readonly unknown[] | undefined;
  selectedId?: string | undefined;
  /** `index` tells apart unfinished steps that share an id, or have none. */
  onSelect?: (id: string, index: number) => void;
  /** By step id, for a run. A step with no entry has not been reached. */
  states?: ReadonlyMap<string, StepState> | undefined;
  /** By step id, for a review. */
  marks?: ReadonlyMap<string, StepChange['change']> | undefined;
}

/** Steps and the ways between them, laid out automatically. It fills its parent's height, and is at least 24rem. */
export function StepCanvas(props: StepCanvasProps): ReactNode {
  return (
    <div className={classes.canvas}>
      <Suspense>
        <Flow {...props} />
      </Suspense>
    </div>
  );
}
