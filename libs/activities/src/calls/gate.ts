import { approvalOf, type Gate } from '@forge/domain';
import type { Granted } from '../steps/handler';
import type { Work } from '../visit/work';

interface Nature {
  /** Every call of it asks first. */
  asks: boolean;
  readOnly: boolean;
  /** An earlier call of this visit failed. */
  again: boolean;
}

/** What a step's own call needs. The step's approval covers one send, and never stands in for a tool's own. */
export function gateOf(
  work: Work,
  { asks, readOnly, again }: Nature,
  granted: Granted | undefined,
): { gate: Gate; approvalId?: string } {
  const gated = approvalOf(work.step) !== undefined;
  if (gated && !again && !asks)
    return work.isItem ? { gate: 'covered' } : { gate: 'ask', approvalId: granted?.approval.id };
  return { gate: gated || asks || (work.plan.run.eachCall !== null && !readOnly) ? 'ask' : 'none' };
}
