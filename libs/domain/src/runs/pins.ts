import { configNamesOf } from '../definitions/config-reads';
import {
  type AgentDefinition,
  type ConfigDefinition,
  type CollectionDefinition,
  type Definition,
  type DefinitionKind,
  type DefinitionOf,
  type EngineName,
  engineOf,
  isRunnable,
  type ModelDefinition,
  type Namespace,
  namespaceOf,
  type Runnable,
  type SkillDefinition,
  TOOL_SOURCES,
  type ToolSourceDefinition,
} from '../definitions/kinds';
import type { ModelParams } from '../definitions/model-params';
import type { Step, StepOf } from '../definitions/steps';
import { ModelSet } from '../models/model-set';
import { hasPlaceholder, type JsonObject } from '../values';
import { allStepsOf } from './parts';

export interface Pin {
  definitionId: string;
  versionId: string;
  version: number;
  trusted: boolean;
  /** It was not published when it was pinned. */
  draft?: true;
}

/** The version of everything that a run can reach, as at its start. */
export interface Pins {
  /** By `pinKey`. */
  definitions: Record<string, Pin>;
  defaultModel: ModelDefinition | null;
  /** What a trial performs in place of this version. */
  standIn?: { versionId: string; document: Runnable };
}

interface Pinned<T extends Definition = Definition> extends Pin {
  document: T;
}

/** What can be asked for by name: a kind, or an agent or workflow. */
type Pinnable = { [K in Exclude<DefinitionKind, 'agent' | 'workflow'>]: DefinitionOf<K> } & {
  runnable: Runnable;
};

export function hasDraft({ definitions }: Pins): boolean {
  return Object.values(definitions).some((pin) => pin.draft);
}

export function pinKey(namespace: Namespace, name: string): string {
  return `${namespace}/${name}`;
}

/** Its own, and its steps'. */
export function skillNamesOf(owner: Runnable): string[] {
  const holders = [owner, ...allStepsOf(owner)];
  return [...new Set(holders.flatMap((holder) => ('skills' in holder && holder.skills) || []))];
}

/** Besides its prompt, if it has one. */
function consultsModel(step: Step): boolean {
  const judged = [step.stop, ...(step.goto ?? [])].some((condition) => condition?.when !== undefined);
  const noted = typeof step.memory === 'object' && !hasPlaceholder(step.memory.write);
  return judged || noted;
}

/** A run's pins with their documents. */
export class PinnedSet {
  readonly models = new ModelSet((kind, name) => (this.has(kind, name) ? this.get(kind, name) : undefined));

  constructor(
    readonly pins: Pins,
    private readonly documents: ReadonlyMap<string, Definition>,
  ) {}

  private find(namespace: Namespace, name: string): Pinned | undefined {
    const pin = this.pins.definitions[pinKey(namespace, name)];
    const document = pin && this.documents.get(pin.versionId);
    return document && { ...pin, document };
  }

  get<K extends keyof Pinnable>(kind: K, name: string): Pinned<Pinnable[K]> {
    const wanted: keyof Pinnable = kind;
    const found = this.find(wanted === 'runnable' ? wanted : namespaceOf(wanted), name);
    if (!found || (kind !== 'runnable' && found.document.kind !== kind))
      throw new RangeError(`${kind}/${name} is not pinned`);
    return found as Pinned<Pinnable[K]>;
  }

  has(namespace: Namespace, name: string): boolean {
    return pinKey(namespace, name) in this.pins.definitions;
  }

  /** What offers the tools `name/…`. Undefined for a group of built-in tools. */
  toolSource(name: string): Pinned<ToolSourceDefinition> | undefined {
    return this.find(TOOL_SOURCES, name) as Pinned<ToolSourceDefinition> | undefined;
  }

  byId(definitionId: string): Runnable {
    const pin = Object.values(this.pins.definitions).find((each) => each.definitionId === definitionId);
    const document = pin && this.documents.get(pin.versionId);
    if (!document || !isRunnable(document)) throw new RangeError(`${definitionId} is not pinned`);
    return document;
  }

  /** The agent that performs a step: the one it names, else the one that owns it. */
  agentOf(owner: Runnable, step: Step): Pinned<AgentDefinition> | undefined {
    const { document, ...pin } = this.get('runnable', ('agent' in step && step.agent) || owner.name);
    return document.kind === 'agent' ? { ...pin, document } : undefined;
  }

  /** The engine that answers a step's prompt. Undefined for a step that has none. */
  engineOf(owner: Runnable, step: Step): EngineName | undefined {
    return 'prompt' in step ? engineOf(this.agentOf(owner, step)?.document ?? {}) : undefined;
  }

  private completes(owner: Runnable, step: Step): step is StepOf<'prompt'> {
    return this.engineOf(owner, step) === 'completions';
  }

  coAgentsOf(owner: Runnable, step: Step): string[] {
    return this.completes(owner, step)
      ? (step.agents ?? this.agentOf(owner, step)?.document.agents ?? [])
      : [];
  }

  toolsOf(owner: Runnable, step: Step): string[] {
    return this.completes(owner, step) ? (step.tools ?? this.agentOf(owner, step)?.document.tools ?? []) : [];
  }

  knowledgeOf(owner: Runnable, step: Step): Pinned<CollectionDefinition>[] {
    const names = 'prompt' in step && (step.knowledge ?? this.agentOf(owner, step)?.document.knowledge);
    return [...new Set(names || [])].map((name) => this.get('collection', name));
  }

  /** The step's own skills are `loaded` outright. The agent's are `offered`. */
  skillsOf(owner: Runnable, step: Step): Record<'loaded' | 'offered', Pinned<SkillDefinition>[]> {
    if (!('prompt' in step)) return { loaded: [], offered: [] };
    const own = new Set(step.skills);
    const offered = new Set(this.agentOf(owner, step)?.document.skills?.filter((name) => !own.has(name)));
    const open = (names: Set<string>): Pinned<SkillDefinition>[] =>
      [...names].map((name) => this.get('skill', name));
    return { loaded: open(own), offered: open(offered) };
  }

  /** The configs that an agent, a workflow or a trigger reads. */
  configsReadBy(reader: Definition): Pinned<ConfigDefinition>[] {
    return configNamesOf(reader).flatMap((name) =>
      this.has('config', name) ? this.get('config', name) : [],
    );
  }

  /** Their values, as a scope's `config`. */
  configOf(reader: Definition): JsonObject | undefined {
    const values = this.configsReadBy(reader).map(({ document }) => [document.name, document.value] as const);
    return values.length > 0 ? Object.fromEntries(values) : undefined;
  }

  /** The skills and configs that a definition names itself, and without whose trust it has none. */
  vouchersNamedBy(owner: Runnable): Pin[] {
    return [...skillNamesOf(owner).map((name) => this.get('skill', name)), ...this.configsReadBy(owner)];
  }

  /** All that must be trusted for a step to be, besides its run: its agent, and the skills and configs of both. */
  vouchersOf(owner: Runnable, step: Step): Pin[] {
    const agent = this.agentOf(owner, step);
    return [
      ...(agent ? [agent, ...this.vouchersNamedBy(agent.document)] : []),
      ...this.vouchersNamedBy(owner),
    ];
  }

  /** It can search a collection that some who see its runs may not read. */
  readsPrivately(first: Runnable): boolean {
    return this.stepsFrom(first)
      .flatMap((place) => this.knowledgeOf(...place))
      .some(({ document }) => document.visibility === 'private');
  }

  /** The model that answers a step's prompt and judges its conditions. */
  modelOf(owner: Runnable, step: Step): ModelDefinition | null {
    const agent = this.agentOf(owner, step)?.document;
    const own = ('model' in step && step.model) || agent?.model;
    // Another platform's model must not answer in its name.
    if (!own && agent?.connection && this.completes(owner, step)) return null;
    const name = own ?? owner.model;
    return name ? this.get('model', name).document : this.pins.defaultModel;
  }

  /** What goes over the model's own `params` in a step. The nearest wins. */
  paramsOf(owner: Runnable, step: Step): ModelParams {
    return {
      ...owner.params,
      ...this.agentOf(owner, step)?.document.params,
      ...('params' in step && step.params),
    };
  }

  /** The agents and workflows that a run of `first` can start, itself included. */
  reachableFrom(first: Runnable): Runnable[] {
    const found = new Map([[first.name, first]]);
    for (const owner of found.values()) {
      for (const step of allStepsOf(owner)) {
        for (const name of 'call' in step ? [step.call] : this.coAgentsOf(owner, step)) {
          if (!found.has(name)) found.set(name, this.get('runnable', name).document);
        }
      }
    }
    return [...found.values()];
  }

  /** Every step that a run of `first` can reach, with its owner. */
  stepsFrom(first: Runnable): [Runnable, Step][] {
    return this.reachableFrom(first).flatMap((owner) =>
      allStepsOf(owner).map((step): [Runnable, Step] => [owner, step]),
    );
  }

  asksModel(owner: Runnable, step: Step): boolean {
    return consultsModel(step) || this.completes(owner, step);
  }

  /** Every model that a run of `first` can call. Null stands for a default that is not configured. */
  modelsFrom(first: Runnable): (ModelDefinition | null)[] {
    const asking = this.stepsFrom(first).filter((place) => this.asksModel(...place));
    return [...new Set(asking.map((place) => this.modelOf(...place)))];
  }
}
