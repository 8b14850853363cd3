import { createHash } from 'node:crypto';
import type { Refusal, WireMessage } from './script';

// What OpenAI and Anthropic both refuse.

export const isReasoningModel = (model: string) => /^(gpt-5|o\d)/.test(model);

export function signatureOf(...signed: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(signed)).digest('base64');
}

export function refuseTool(name: string, schema: any): Refusal | undefined {
  if (!/^[\w-]{1,64}$/.test(name)) return { message: `Invalid tool name '${name}'.`, code: 'invalid_value' };
  if (Object.values<any>(schema?.properties ?? {}).some(({ type, items }) => type === 'array' && !items))
    return { message: `Invalid schema for function '${name}': an array has no items.` };
  if (schema?.type === 'object' && !['anyOf', 'oneOf', 'allOf', 'enum', 'not'].some((key) => key in schema))
    return undefined;
  return {
    message: `Invalid schema for function '${name}': it must be an object, with no oneOf, anyOf, allOf, enum or not at the top level.`,
    code: 'invalid_function_parameters',
  };
}

export function refuseUnanswered(messages: WireMessage[]): Refusal | undefined {
  const asked = messages.flatMap(({ tool_calls: calls = [] }) => calls.map(({ id }) => id));
  const answered = messages.flatMap(({ tool_call_id: id }) => id ?? []);
  if (asked.toSorted().join() === answered.toSorted().join()) return undefined;
  return { message: `The tool calls ${asked} do not match the results ${answered}.` };
}

export function refuseUnknown(body: object, known: string): Refusal | undefined {
  const param = Object.keys(body).find((key) => !known.split(' ').includes(key));
  return param ? { message: `Unknown parameter: '${param}'.`, param, code: 'unknown_parameter' } : undefined;
}

export function unsupported(param: string, more = ''): Refusal {
  const message = `Unsupported parameter: '${param}' is not supported with this model.${more}`;
  return { message, param, code: 'unsupported_parameter' };
}

export function openAiError({ message, param = undefined, code = undefined }: Refusal): object {
  return { error: { message, type: 'invalid_request_error', param: param ?? null, code: code ?? null } };
}
