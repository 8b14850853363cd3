import { describeRequest, fillRequest, type HttpRequest, isSafeMethod, type StepOf } from '@forge/domain';
import { gateOf } from '../calls/gate';
import { performOwnCall } from '../calls/own-call';
import type { StepHandler } from './handler';

export const httpStep: StepHandler<StepOf<'http'>, { http: HttpRequest }> = {
  prepare: (step, scope) => ({ http: fillRequest(step.http, scope) }),

  perform: (work, step, { http }, granted) =>
    performOwnCall(work, (failed) => {
      const readOnly = isSafeMethod(http.method);
      return {
        ...gateOf(work, { asks: false, readOnly, again: failed !== undefined }, granted),
        kind: 'tool',
        name: describeRequest(http),
        repeatable: step.http.repeatable ?? readOnly,
        request: { http },
      };
    }),
};
