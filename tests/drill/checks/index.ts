import type { Evidence } from '../evidence';
import { cancellationsHeld, decisionsKept, effectsApproved, effectsNotRepeated } from './effects';
import type { Finding } from './finding';
import { capsHeld, retriesStartedOnce, runsEnded } from './runs';
import { slotsAccountedFor } from './slots';
import { stepsRanOnce } from './steps';
import { sequencesGapless } from './watches';

const CHECKS = {
  ended: ['Every accepted run ended', 'runs', runsEnded],
  steps: ['No finished step ran again', 'steps', stepsRanOnce],
  repeats: ['No side effect happened twice unless a person chose it', 'side effects', effectsNotRepeated],
  approvals: ['No side effect happened without its approval', 'guarded calls', effectsApproved],
  decisions: ['No decision was lost', 'decisions', decisionsKept],
  cancellations: ['No cancelled run sent anything more', 'cancellations', cancellationsHeld],
  retries: ['Every retry gave one run, or none while it was not confirmed', 'retries', retriesStartedOnce],
  slots: ['Every schedule slot gave one run or a recorded miss', 'slots', slotsAccountedFor],
  caps: ['No cap was passed', 'capped runs', capsHeld],
  sequences: ['Every subscriber saw a gapless sequence', 'subscribers', sequencesGapless],
} satisfies Record<string, [claim: string, things: string, check: (evidence: Evidence) => Finding]>;

export type CheckName = keyof typeof CHECKS;

export interface Verdict extends Finding {
  name: CheckName;
  claim: string;
  /** What `examined` counts. */
  things: string;
}

export function check(evidence: Evidence): Verdict[] {
  return Object.entries(CHECKS).map(([name, [claim, things, judge]]) => {
    const { examined, violations } = judge(evidence);
    const vacuous = examined === 0 ? [`There were no ${things} to examine`] : [];
    return { name: name as CheckName, claim, things, examined, violations: [...vacuous, ...violations] };
  });
}
