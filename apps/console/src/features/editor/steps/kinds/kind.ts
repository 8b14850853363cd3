import type { Step, StepKind, StepOf } from '@forge/domain';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Slot } from '../../slot';

/** How the editor shows one kind of step. */
export interface KindEditor<K extends StepKind = StepKind, S extends Step = StepOf<K>> {
  label: string;
  /** Helps to choose it. */
  hint: string;
  icon: LucideIcon;
  blank: Omit<S, 'id'>;
  /** One line, for a closed step. Default: its summary on the canvas. */
  summary?(step: S): string;
  Form(this: void, props: { slot: Slot<S> }): ReactNode;
}
