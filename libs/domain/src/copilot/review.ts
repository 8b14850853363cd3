import type { Step } from '../definitions/steps';

export interface ReviewNote {
  tone: 'neutral' | 'attention' | 'bad';
  text: string;
}

/** Null where there is no value. */
export interface ComparedRow {
  label: string;
  now: string | null;
  proposed: string | null;
}

export interface StepChange {
  id: string;
  change: 'new' | 'changed' | 'removed';
  /** Of a changed step: the fields that differ, and `order` if it has moved. */
  fields: string[];
}

type Effect = 'create' | 'update' | 'unchanged' | 'remove';

interface ImportReview {
  members: { kind: string; name: string; action: Effect; clashes: boolean }[];
  files: { path: string; action: Effect; diff: string }[];
  leftOut: { path: string; reason: string }[];
}

/** What a person sees before they allow something of Forge's. Code writes all of it, from what is saved. */
export interface Review {
  summary: string;
  notes: ReviewNote[];
  facts?: { label: string; value: string }[];
  table?: ComparedRow[];
  workflow?: { steps: Step[]; finally?: Step[]; changes: StepChange[] };
  /** A unified diff of the YAML. */
  diff?: string;
  import?: ImportReview;
  /** What it is expected to cost, where the person sets a cap. */
  estimateUsd?: number;
  /** The smallest cap under which that can be expected to finish. */
  leastCapUsd?: number;
}
