import { z } from 'zod';
import { type Draft, type Part, seeing } from '../parts';
import { approval } from './approval';
import { call } from './call';
import { code } from './code';
import type { ApprovalOptions } from './common';
import { commonParts } from './common-parts';
import { http } from './http';
import type { StepRules } from './kind';
import { notify } from './notify';
import { prompt } from './prompt';
import { set } from './set';
import { tool } from './tool';
import { wait } from './wait';

/** A step's kind is the first of these keys that it has, so `approval`, which any step takes, comes last. */
export const stepKinds = { prompt, tool, http, set, code, wait, call, notify, approval };

export type StepKind = keyof typeof stepKinds;
export type StepOf<K extends StepKind> = z.infer<(typeof stepKinds)[K]['schema']>;
export type Step = StepOf<StepKind>;

export const STEP_KINDS = Object.keys(stepKinds) as StepKind[];
export const stepSchema = z.union(Object.values(stepKinds).map((kind) => kind.schema));

export function stepKind(step: Step): StepKind {
  return kindOfDraft(step) ?? 'approval';
}

/** Undefined for a draft that has no kind yet. */
export function kindOfDraft(step: object): StepKind | undefined {
  return STEP_KINDS.find((kind) => kind in step);
}

export function rulesOfStep(step: object): StepRules | undefined {
  const kind = kindOfDraft(step);
  return kind && stepKinds[kind];
}

export function approvalOf(step: Step): ApprovalOptions | undefined {
  if (step.approval === true) return {};
  return step.approval === false ? undefined : step.approval;
}

export function partsOfStep(step: Draft<Step>): Part[] {
  const own = rulesOfStep(step)?.parts(step) ?? [];
  return [...('each' in step ? seeing('item', own) : own), ...commonParts(step)];
}

export type { ApprovalOptions, Jump, Stop } from './common';
export type { HttpSource } from './http';
