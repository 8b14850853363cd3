import { type Effect, effectOf, type EffectType, type Json, type RecordedVisit } from '@forge/domain';
import { type Call, Registry } from '@forge/services';
import type { Work } from '../work/work';
import type { CallProgress } from './progress';
import type { Sender } from './sender';

/** A child run and a runtime's turn are started by the workflow, and not sent. */
type SentType = Exclude<EffectType, 'run' | 'runtime'>;

/** One kind of effect. Approving, recording and asking about it are the same for all. */
export type EffectHandler<Type extends SentType = SentType> = (
  | { open(work: Work, call: Call, effect: Effect<Type>): Promise<Sender> | Sender }
  /** For one that is carried out in the transaction that records it. */
  | { advance(work: Work, number: number): Promise<CallProgress> }
) & {
  /** It sends nothing outside Forge. */
  staysInside?(work: Work, call: Call): boolean;
  /**
   * Whether a replay makes it again, which by default it never does. Only for what changes nothing, and reads nothing
   * outside Forge. `recorded` is the visit that has the answer to this very call, if one has.
   */
  isMadeAnew?(work: Work, call: Call, recorded: RecordedVisit | undefined): boolean;
  /** Its step's output, when an evaluation answers in its place. Default: the stub, or null. */
  stubbed?(stub: Json | undefined, effect: Effect<Type>, work: Work, call: Call): Json;
};

export const effectHandlers = new Registry<{ [Type in SentType]: EffectHandler<Type> }>(
  'handlers of effects',
);

export function effectHandlerOf(call: Call): EffectHandler | undefined {
  const { type } = effectOf(call);
  return type === 'run' || type === 'runtime' ? undefined : effectHandlers.get()[type];
}

/** Does all that can fail before the call leaves. */
export async function openSender(work: Work, call: Call): Promise<Sender> {
  const handler = effectHandlerOf(call);
  if (!handler || !('open' in handler)) throw new RangeError(`A ${call.request.type} call is not sent`);
  return handler.open(work, call, call.request as Effect<SentType>);
}
