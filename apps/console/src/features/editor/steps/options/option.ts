import type { Step, StepKind } from '@forge/domain';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Slot } from '../../slot';

export const MENUS = ['Flow control', 'Memory'] as const;

/** Something that a step may have. A button or a menu adds it, and it then has a panel in the step. */
export interface StepOption<S extends Step = Step> {
  title: string;
  icon: LucideIcon;
  /** The panel shows while the step has any of these, and removing it removes them all. */
  fields: string[];
  /** Default: every kind. */
  only?: StepKind;
  /** Default: a button in the step's footer. */
  menu?: (typeof MENUS)[number];
  /** The ways to add it. Each gives the fields to set, or nothing if it has been added already. */
  ways: { label: string; add(step: S, steps: Step[]): Partial<S> | false }[];
  Form(this: void, props: { slot: Slot<S> }): ReactNode;
}
