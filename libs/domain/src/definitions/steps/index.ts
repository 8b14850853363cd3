import { z } from 'zod';
import { duration, expression, identifier, json, jsonObject, name, template, toolName } from '../fields';
import { approval, type ApprovalOptions, common } from './common';

/** A step's kind is the first of these keys that it has, so `approval`, which any step takes, comes last. */
export const stepKinds = {
  prompt: z.strictObject({
    ...common,
    prompt: template.min(1),
    agent: name.optional(),
    model: name.optional(),
    tools: z.array(toolName).optional().describe("Replaces the agent's list"),
    agents: z.array(name).optional().describe("Co-agents. Replaces the agent's list"),
    schema: jsonObject.optional(),
  }),
  tool: z.strictObject({ ...common, tool: toolName, args: jsonObject.optional() }),
  set: z.strictObject({
    ...common,
    set: z.record(identifier, z.union([expression, z.number(), z.boolean()])),
  }),
  wait: z.strictObject({ ...common, wait: duration }),
  call: z.strictObject({ ...common, call: name, vars: jsonObject.optional(), input: json.optional() }),
  approval: z.strictObject({ ...common, approval }),
};

export type StepKind = keyof typeof stepKinds;
export type StepOf<K extends StepKind> = z.infer<(typeof stepKinds)[K]>;
export type Step = StepOf<StepKind>;

export const STEP_KINDS = Object.keys(stepKinds) as StepKind[];
export const stepSchema = z.union(Object.values(stepKinds));

export function stepKind(step: Step): StepKind {
  return STEP_KINDS.find((kind) => kind in step) ?? 'approval';
}

export function approvalOf(step: Step): ApprovalOptions | undefined {
  if (step.approval === true) return {};
  return step.approval === false ? undefined : step.approval;
}

export type { ApprovalOptions, Jump, Stop } from './common';
