import type { Definition, ModelDefinition, ProviderDefinition } from '../definitions/kinds';
import { describeModel, type ModelSpec } from './spec';

export interface Stored<T extends Definition = Definition> {
  definitionId: string;
  document: T;
}

export function whyUnpriced({ id }: { id: string }): string {
  return `the model ${id} has no price. Give it a model definition with a \`price\`.`;
}

/** Models and their providers at one moment: as a run has them pinned, or as a workspace has them now. */
export class ModelSet {
  constructor(private readonly find: (kind: 'model' | 'provider', name: string) => Stored | undefined) {}

  /** Undefined for one that comes from the settings. */
  provider(name: string): Stored<ProviderDefinition> | undefined {
    return this.find('provider', name) as Stored<ProviderDefinition> | undefined;
  }

  model(name: string): Stored<ModelDefinition> | undefined {
    return this.find('model', name) as Stored<ModelDefinition> | undefined;
  }

  describe(model: ModelDefinition): ModelSpec {
    return describeModel(model, this.provider(model.provider)?.document);
  }

  /** The model and then its fallbacks, in the order in which they are tried. Their own fallbacks are not followed. */
  withFallbacks(model: ModelDefinition): ModelDefinition[] {
    const spares = [...new Set(model.fallback)].flatMap((name) => this.model(name)?.document ?? []);
    return [model, ...spares];
  }

  /** Why what a call to the model costs cannot be held to a cap, if it cannot. */
  whyUnpriced(model: ModelDefinition): string | undefined {
    const unpriced = this.withFallbacks(model).find((each) => !this.describe(each).price);
    return unpriced && whyUnpriced(unpriced);
  }
}
