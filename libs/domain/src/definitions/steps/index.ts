import { z } from 'zod';
import { LIMITS } from '../../limits';
import { type Unchecked, errorIf, type Part, seeing, under } from '../parts';
import { approval } from './approval';
import { blockOf, parallelOf } from './blocks';
import { call } from './call';
import { code } from './code';
import type { ApprovalOptions, common, heading } from './common';
import { commonParts } from './common-parts';
import { http } from './http';
import type { StepRules } from './kind';
import { mail } from './mail';
import { notify } from './notify';
import { prompt } from './prompt';
import { set } from './set';
import { sql } from './sql';
import { tool } from './tool';
import { wait } from './wait';

const actionKinds = { prompt, tool, http, sql, set, code, wait, call, notify, mail };

type Shared = z.infer<z.ZodObject<typeof heading & typeof common>>;
type Action = z.infer<(typeof actionKinds)[keyof typeof actionKinds]['schema'] | typeof approval.schema>;
export type Step =
  Action | (Shared & { steps: Step[] }) | (Shared & { parallel: Record<string, Step[]>; first?: boolean });

export const stepSchema: z.ZodType<Step> = z.lazy(() =>
  z.union(Object.values(stepKinds).map((kind) => kind.schema)),
);
export const stepList = z.array(stepSchema).max(LIMITS.stepsPerDefinition);

/** A step's kind is the first of these keys that it has, so `approval`, which any step takes, comes last. */
export const stepKinds = {
  ...actionKinds,
  steps: blockOf(stepList.min(1)),
  parallel: parallelOf(stepList.min(1)),
  approval,
};

export type StepKind = keyof typeof stepKinds;
export type StepOf<K extends StepKind> = z.infer<(typeof stepKinds)[K]['schema']>;

export const STEP_KINDS = Object.keys(stepKinds) as StepKind[];

/** The kinds that an `undo` can be. The others change nothing, or are more than one action. */
export const UNDO_KINDS = STEP_KINDS.filter((kind) => kind === 'prompt' || stepKinds[kind].sends);

export function stepKind(step: Step): StepKind {
  return kindOfUnchecked(step) ?? 'approval';
}

/** Undefined for a step that has no kind yet. */
export function kindOfUnchecked(step: object): StepKind | undefined {
  return STEP_KINDS.find((kind) => kind in step);
}

export function rulesOfStep(step: object): StepRules | undefined {
  const kind = kindOfUnchecked(step);
  return kind && stepKinds[kind];
}

export function approvalOf(step: Step): ApprovalOptions | undefined {
  if (step.approval === true) return {};
  return step.approval === false ? undefined : step.approval;
}

/** An undo has nowhere to go, so it takes no jump. */
function undoParts(undo: Unchecked<Step>): Part[] {
  return partsOfStep(undo).flatMap((part) =>
    part.is === 'target'
      ? errorIf(!part.orElse.includes(part.step), part.path, 'an undo cannot go to a step')
      : part,
  );
}

/** With those of its `undo`, and without those of the steps that it holds. */
export function partsOfStep(step: Unchecked<Step>): Part[] {
  const own = [
    ...(rulesOfStep(step)?.parts(step) ?? []),
    ...(step.undo ? under(['undo'], seeing('output', undoParts(step.undo))) : []),
  ];
  return [...('each' in step ? seeing('item', own) : own), ...commonParts(step)];
}

export * from './tree';
export type { ApprovalOptions, Jump, Stop } from './common';
export type { HttpSource } from './http';
export { meansToWrite } from './sql';
export type { MailSource } from './mail';
