import type { Suspension } from '@forge/domain';
import type { Call } from '@forge/services';

export type CallProgress = Suspension | { kind: 'closed'; call: Call };
