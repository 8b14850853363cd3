import type { Evidence } from '../evidence';
import { bulkRetriedOnce } from './bulk';
import { effectsComplete, racesWonOnce } from './chains';
import { finallyRan, stepsUndone } from './cleanups';
import { cancellationsHeld, decisionsKept, effectsApproved, effectsNotRepeated } from './effects';
import { type Facts, factsOf } from './facts';
import type { Finding } from './finding';
import { mailsIdentified, messagesAccountedFor } from './mail';
import { rowsWrittenOnce } from './rows';
import { capsHeld, faultsMetWork, retriesStartedOnce, runsEnded } from './runs';
import { slotsAccountedFor } from './slots';
import { stepsRanOnce } from './steps';
import { tokensRotated } from './tokens';
import { sequencesGapless } from './watches';

const CHECKS = {
  ended: ['Every accepted run ended as it should', 'runs', runsEnded],
  steps: ['No finished step ran again', 'steps', stepsRanOnce],
  chains: ['Every run did its side effects in order, and no others', 'top-level runs', effectsComplete],
  repeats: ['No side effect happened twice unless a person chose it', 'side effects', effectsNotRepeated],
  approvals: ['No side effect happened without its approval', 'guarded calls', effectsApproved],
  decisions: ['No decision was lost', 'decisions', decisionsKept],
  cancellations: ['No cancelled run sent anything more', 'cancellations', cancellationsHeld],
  retries: ['Every retry gave one run, or none while it was not confirmed', 'retries', retriesStartedOnce],
  bulk: [
    'Every bulk retry gave each failed run one retry, or held it back',
    'failed claims',
    bulkRetriedOnce,
  ],
  races: ['Every race had one winner, and its loser stopped', 'races', racesWonOnce],
  undos: ['Every run that did not succeed was undone, latest step first', 'runs to undo', stepsUndone],
  finally: ['Every finally ran last, and knew how its run had ended', 'runs with a finally', finallyRan],
  rows: ['Every SQL write left one row, with nobody asked', 'writes', rowsWrittenOnce],
  mail: ['Every mail went to its recipient, under one Message-ID', 'mails', mailsIdentified],
  mailbox: ['Every message in the mailbox gave one run', 'messages', messagesAccountedFor],
  tokens: ['No refresh token was used twice, unless its worker was lost', 'refresh tokens', tokensRotated],
  slots: ['Every schedule slot gave one run or a recorded miss', 'slots', slotsAccountedFor],
  caps: ['No cap was passed', 'capped runs', capsHeld],
  sequences: ['Every subscriber saw a gapless sequence', 'subscribers', sequencesGapless],
  faults: ['Every fault struck runs in flight', 'faults', faultsMetWork],
} satisfies Record<string, [claim: string, things: string, check: (facts: Facts) => Finding]>;

export type CheckName = keyof typeof CHECKS;

export interface Verdict extends Finding {
  name: CheckName;
  claim: string;
  /** What `examined` counts. */
  things: string;
}

export function check(evidence: Evidence): Verdict[] {
  const facts = factsOf(evidence);
  return Object.entries(CHECKS).map(([name, [claim, things, judge]]) => {
    const { examined, violations } = judge(facts);
    const vacuous = examined === 0 ? [`There were no ${things} to examine`] : [];
    return { name: name as CheckName, claim, things, examined, violations: [...vacuous, ...violations] };
  });
}
