import { readUndoId, type Step } from '@forge/domain';

interface NamedStep {
  stepId: string;
  stepNumber: number | null;
}

/** As a title: "Step 2 · draft". */
export function stepHeading({ stepId, stepNumber }: NamedStep): string {
  const { stepId: id, role } = readUndoId(stepId);
  if (role)
    return `${role === 'undo' ? 'Undo' : 'Ask about'} ${stepNumber ? `step ${stepNumber} · ` : ''}${id}`;
  return stepNumber ? `Step ${stepNumber} · ${id}` : id;
}

/** In a sentence: "step 2 (draft)". */
export function stepPhrase({ stepId, stepNumber }: NamedStep): string {
  const { stepId: id, role } = readUndoId(stepId);
  const step = stepNumber ? `step ${stepNumber} (${id})` : `step ${id}`;
  return role ? `the undo of ${step}` : step;
}

export function stepIn(steps: Map<string, Step>, stepId: string): NamedStep {
  return { stepId, stepNumber: [...steps.keys()].indexOf(readUndoId(stepId).stepId) + 1 || null };
}
