import { calcPrice, type ModelInfo } from '@pydantic/genai-prices';
import type { ModelDefinition, Provider } from './kinds';

/** What a run needs to know of a model. Null is unknown. */
export interface ModelSpec {
  provider: Provider;
  id: string;
  /** USD per million tokens. */
  price: { input: number; output: number } | null;
  toolCalling: boolean;
  contextWindow: number | null;
  maxOutputTokens: number | null;
}

/** The dearest tier and time of day among the prices now in force, so that a cap is never passed. */
function highestPrice({ prices }: ModelInfo, key: string): number | undefined {
  const all = Array.isArray(prices) ? prices : [{ prices, constraint: undefined }];
  const dated = all.findLast(({ constraint }) =>
    constraint ? constraint.type === 'start_date' && Date.parse(constraint.start_date) <= Date.now() : true,
  );
  const amounts = all
    .filter((entry) => entry === dated || entry.constraint?.type === 'time_of_date')
    .flatMap((entry) => entry.prices[key] ?? [])
    .flatMap((price) =>
      typeof price === 'number' ? price : [price.base, ...price.tiers.map((t) => t.price)],
    );
  return amounts.length > 0 ? Math.max(...amounts) : undefined;
}

function listedPrice(info: ModelInfo | undefined, type: ModelDefinition['type']): ModelSpec['price'] {
  const input = info && highestPrice(info, 'input_mtok');
  const output = type === 'embedding' ? 0 : info && highestPrice(info, 'output_mtok');
  return input === undefined || output === undefined ? null : { input, output };
}

/**
 * Fills what a model's definition leaves out from the price list that ships with Forge. A gateway sets its own
 * prices and windows whatever it calls a model, so nothing is assumed of one.
 */
export function describeModel(
  model: Pick<ModelDefinition, 'provider' | 'id'> & Partial<ModelDefinition>,
): ModelSpec {
  const { provider, id } = model;
  const info = provider === 'gateway' ? undefined : calcPrice({}, id, { providerId: provider })?.model;
  return {
    provider,
    id,
    price: model.price ?? listedPrice(info, model.type),
    toolCalling: model.toolCalling ?? true,
    contextWindow: model.contextWindow ?? info?.context_window ?? null,
    maxOutputTokens: model.maxOutputTokens ?? null,
  };
}

/** What the operator sets to make each provider usable. */
export const PROVIDER_SETTINGS: Record<Provider, string> = {
  openai: 'OPENAI_API_KEY',
  anthropic: 'ANTHROPIC_API_KEY',
  gateway: 'FORGE_AI_BASE_URL',
};
