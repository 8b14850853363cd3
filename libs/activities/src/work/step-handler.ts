import {
  type Json,
  type JsonObject,
  type Preview,
  type Scope,
  type Step,
  type StepKind,
  stepKind,
  type StepOf,
  type Suspension,
} from '@forge/domain';
import { type Approval, Registry } from '@forge/services';
import type { RunPlan } from '@forge/services/journal';
import type { Work } from './work';

/** A step's output, or what must happen before it has one. */
export type Performed = { kind: 'output'; value: Json } | Suspension;

export interface Granted {
  kind: 'granted';
  /** A replay has no approval of its own. */
  approval?: Approval;
  /** `{by, comment, values}` */
  output: JsonObject;
}

/** One kind of step. Approval, fan-out, retries, conditions and memory are added around it. */
export interface StepHandler<S extends Step = Step, Input extends Preview = Preview> {
  /** Fills in the templates. The result is stored, and is what an approver sees. */
  prepare(step: S, scope: Scope, plan: RunPlan): Input;
  /** Called again after each suspension, retry or crash, and must go on from the visit's stored calls. */
  perform(work: Work, step: S, input: Input, granted: Granted | undefined): Promise<Performed> | Performed;
  /** Whether all that it does before its first commit is to read Postgres. */
  onlyReadsAtFirst?(step: S, plan: RunPlan): boolean;
  /** Lets an approver edit `args`, within this schema. */
  argsSchema?(work: Work, step: S): Promise<JsonObject>;
}

export const stepHandlers = new Registry<{ [Kind in StepKind]: StepHandler<StepOf<Kind>> }>(
  'handlers of steps',
);

export function handlerOf(step: Step): StepHandler {
  return stepHandlers.get()[stepKind(step)];
}
