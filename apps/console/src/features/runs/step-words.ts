import type { Step } from '@forge/domain';

export interface NamedStep {
  stepId: string;
  stepNumber: number | null;
}

/** As a title: "Step 2 · draft". */
export function stepHeading({ stepId, stepNumber }: NamedStep): string {
  return stepNumber ? `Step ${stepNumber} · ${stepId}` : stepId;
}

/** In a sentence: "step 2 (draft)". */
export function stepPhrase({ stepId, stepNumber }: NamedStep): string {
  return stepNumber ? `step ${stepNumber} (${stepId})` : `step ${stepId}`;
}

export function stepIn(steps: Map<string, Step>, stepId: string): NamedStep {
  return { stepId, stepNumber: [...steps.keys()].indexOf(stepId) + 1 || null };
}
