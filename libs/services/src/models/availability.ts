import { type Endpoint, ModelError } from '@forge/clients';
import { type ModelDefinition, type ModelSet, type ModelSpec, ValueError } from '@forge/domain';
import { BudgetBusy } from '../ledger/paid-call';
import type { Platform } from '../platform/platform';
import { openEndpoint } from './endpoint';
import { isLimited, leaveLine, takePermit, type Waiter } from './permits';

const BUDGET_BUSY_MS = 1000;

export interface ModelUser extends Waiter {
  models: ModelSet;
}

/** A model whose turn it is. */
export interface AvailableModel {
  definition: ModelDefinition;
  spec: ModelSpec;
  /** Call it just before sending: only then does the call count against the model's limits. */
  open: () => Promise<Endpoint>;
}

/** Every model that could answer is at its limits, and the caller has a place in line. Or a budget has no room just now. */
export class ModelBusy extends Error {
  constructor(readonly waitMs: number) {
    super('The model is at its limits.');
  }
}

/** The first model's failure, with what became of its fallbacks. The soonest that any of them asks for is the wait. */
function outageOf([first, ...spares]: [Failed, ...Failed[]]): ModelError {
  if (spares.length === 0) return first.error;
  const { fault, message, details } = first.error;
  const waits = [first, ...spares]
    .filter(({ error }) => error.transient)
    .map(({ error }) => error.details.retryAfterMs ?? 0);
  const others = spares.map(({ name, error }) => `Its fallback ${name}: ${error.message}`);
  return new ModelError(fault, [message, ...others].join('\n'), {
    ...details,
    retryAfterMs: Math.min(...waits),
  });
}

interface Failed {
  name: string;
  error: ModelError;
}

/** Forge itself finds a prompt too long for a model's window, before the provider could. */
function asRefusal(error: unknown): unknown {
  return error instanceof ValueError ? new ModelError('tooLong', error.message, { refused: true }) : error;
}

/**
 * Makes a call to the model or, while that is down or at its limits, to the first of its fallbacks that is not.
 * Throws `ModelBusy`, or what the call throws.
 */
export async function withAvailableModel<T>(
  platform: Platform,
  user: ModelUser,
  model: ModelDefinition,
  call: (available: AvailableModel) => Promise<T>,
): Promise<T> {
  const candidates = user.models.withFallbacks(model);
  const waits: number[] = [];
  const failures: Failed[] = [];
  for (const definition of candidates) {
    const permit = isLimited(definition) ? await takePermit(platform, user, definition) : undefined;
    if (typeof permit === 'number') {
      waits.push(permit);
      continue;
    }
    let wasSent = false;
    const open = (): Promise<Endpoint> => {
      wasSent = true;
      return openEndpoint(platform, user.workspaceId, user.models, definition.provider);
    };
    try {
      const result = await call({ definition, spec: user.models.describe(definition), open });
      for (const other of candidates.filter((each) => each !== definition && isLimited(each)))
        await leaveLine(platform, user, other);
      return result;
    } catch (thrown) {
      if (thrown instanceof BudgetBusy) throw new ModelBusy(BUDGET_BUSY_MS);
      const error = definition === model ? thrown : asRefusal(thrown);
      // A fallback that refuses is no reason to stop waiting for the model itself.
      const isPassedOver =
        error instanceof ModelError && (error.transient || (definition !== model && error.details.refused));
      if (!isPassedOver) throw error;
      failures.push({ name: definition.name, error });
    } finally {
      await permit?.release(wasSent);
    }
  }
  const [first, ...rest] = failures;
  if (waits.length === 0 && first) throw outageOf([first, ...rest]);
  throw new ModelBusy(Math.min(...waits));
}
