import type { CallKey, RunTransaction, TurnProgress } from '@forge/services/journal';
import type { Work } from '../work/work';
import type { Connection } from './connection';

/** One batch of a turn's events on its way into the record. It changes `progress`, which its caller stores. */
export interface Recording {
  tx: RunTransaction;
  work: Work;
  connection: Connection;
  turn: CallKey;
  progress: TurnProgress;
}
