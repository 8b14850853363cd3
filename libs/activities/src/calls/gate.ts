import { approvalOf, type Gate } from '@forge/domain';
import type { Granted } from '../work/step-handler';
import { eachCallAround, type Work } from '../work/work';
import { unlessDry } from './stubs';

interface Nature {
  /** A tool's. */
  name?: string;
  /** Every call of it asks first. */
  asks: boolean;
  readOnly: boolean;
  /** An earlier call of this visit failed. */
  again: boolean;
}

/** What a step's own call needs. */
export function gateOf(
  work: Work,
  nature: Nature,
  granted: Granted | undefined,
): { gate: Gate; approvalId?: string } {
  const needs = needsOf(work, nature, granted);
  return { ...needs, gate: unlessDry(work, needs.gate, nature) };
}

/** The step's approval covers one send, and never stands in for a tool's or a caller's. */
function needsOf(
  work: Work,
  { asks, readOnly, again }: Nature,
  granted: Granted | undefined,
): { gate: Gate; approvalId?: string } {
  const gated = approvalOf(work.step) !== undefined;
  if (asks || (gated && again)) return { gate: 'ask' };
  if (eachCallAround(work.plan, work.ref) && !readOnly) return { gate: 'callers' };
  if (!gated) return { gate: 'none' };
  return work.isItem ? { gate: 'covered' } : { gate: 'ask', approvalId: granted?.approval?.id };
}
