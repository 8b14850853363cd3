import { type Step, stepKind, type StepKind, type StepOf } from '@forge/domain';
import { approvalStep } from './approval';
import { callStep } from './call';
import type { StepHandler } from './handler';
import { httpStep } from './http';
import { notifyStep } from './notify';
import { promptStep } from './prompt';
import { setStep } from './set';
import { toolStep } from './tool';
import { waitStep } from './wait';

const handlers: { [K in StepKind]: StepHandler<StepOf<K>> } = {
  prompt: promptStep,
  tool: toolStep,
  http: httpStep,
  set: setStep,
  wait: waitStep,
  call: callStep,
  notify: notifyStep,
  approval: approvalStep,
};

export function handlerOf(step: Step): StepHandler {
  return handlers[stepKind(step)];
}
