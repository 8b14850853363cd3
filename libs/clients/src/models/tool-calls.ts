import { randomUUID } from 'node:crypto';
import { cutText, isJsonObject, type Json, type JsonObject, parseJsonText, toText } from '@forge/domain';
import type { ToolRequest } from './types';

export interface ToolCallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: Json } | null;
  extra_content?: Json;
}

interface OpenCall {
  index: number | undefined;
  id: string | undefined;
  name: string;
  args: string;
  echo?: JsonObject;
}

function isWhole(args: string): boolean {
  return args.trimEnd().endsWith('}') && parseJsonText(args) !== undefined;
}

function argumentsOf(text: string): Pick<ToolRequest, 'args' | 'argsError'> {
  const parsed = text.trim() === '' ? {} : parseJsonText(text);
  // Some models encode the object twice.
  const args = typeof parsed === 'string' ? parseJsonText(parsed) : parsed;
  if (args === null || isJsonObject(args)) return { args: args ?? {} };
  return { args: {}, argsError: `The arguments are not a JSON object: ${cutText(text, 500).toWellFormed()}` };
}

/** Joins the fragments of tool calls, whose `index` and `id` may each be missing or the same for every call. */
export class ToolCallCollector {
  private readonly calls: OpenCall[] = [];

  get count(): number {
    return this.calls.length;
  }

  /** Returns how many characters the fragment added. */
  add(delta: ToolCallDelta): number {
    const index = delta.index ?? undefined;
    const id = delta.id ? String(delta.id) : undefined;
    const name = String(delta.function?.name ?? '');
    const args = toText(delta.function?.arguments ?? '');

    let call = this.continued(index, id, name);
    if (call && args.trimStart().startsWith('{') && isWhole(call.args)) {
      // Whole arguments again: an echo of the call, the real ones after a blank, or another call.
      if ((id && call.args === args) || call.args === '{}') call.args = '';
      else call = this.open(index, id, name || call.name);
    }
    call ??= this.open(index, id, name);
    call.id ??= id;
    call.name ||= name;
    call.args += args;
    if (delta.extra_content) call.echo = { extra_content: delta.extra_content };
    return args.length;
  }

  finish(): ToolRequest[] {
    const ids = new Set<string>();
    return this.calls.map((call) => {
      const id = call.id && !ids.has(call.id) ? call.id : `call_${randomUUID().replaceAll('-', '')}`;
      ids.add(id);
      return { id, name: call.name, ...argumentsOf(call.args), ...(call.echo && { echo: call.echo }) };
    });
  }

  private continued(index: number | undefined, id: string | undefined, name: string): OpenCall | undefined {
    const atIndex = this.calls.filter((call) => index === undefined || call.index === index);
    const byId = atIndex.findLast((call) => id !== undefined && call.id === id);
    const call = byId ?? atIndex.at(-1);
    if (!call || !name || !call.name) return call;
    return call.name === name && (byId || !id) ? call : undefined;
  }

  private open(index: number | undefined, id: string | undefined, name: string): OpenCall {
    const call = { index, id, name, args: '' };
    this.calls.push(call);
    return call;
  }
}
