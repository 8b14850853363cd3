import type { HttpRequest } from '../values/http-request';
import type { EffectKind } from './kind';

export interface HttpCall {
  http: HttpRequest;
}

export const http: EffectKind<HttpCall, HttpCall> = {
  preview: (effect) => ({ http: effect.http }),
  sent: (effect) => effect.http,
  describe: ({ http: { method, url, body } }) => `Send ${method} ${url}${body ? ` with ${body}` : ''}`,
};
