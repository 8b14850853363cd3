import { argsIn, type Preview, sentBy } from '../effects';
import { splitToolName } from '../runs/calls';
import type { PinnedSet } from '../runs/pins';
import type { Failure, FailureCode } from '../runs/statuses';
import { childOf, type Json } from '../values/json';
import { isSameValue } from './fields';
import type { CallRow, RecordedVisit } from './record';

/** Stands for the answer to a call that the real run did not make. A replay goes on with it until a step reads it. */
export const NO_ANSWER = '[The record has no answer to this call.]';

export function lacksAnswer(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(NO_ANSWER);
}

/** The key of the call that is a step's whole work. */
export const OWN_CALL = 'call';

type AskedCall = Pick<CallRow, 'key' | 'name' | 'request'>;

/** What the run meant to send, before any approver's edit. `input` is its visit's. */
export function askedFor({ key, request }: AskedCall, input: Preview | null): Json {
  switch (request.type) {
    case 'model':
    case 'runtimeTool':
      return null;
    case 'run':
      return { vars: request.args, input: request.input };
    case 'runtime':
      return { prompt: childOf(input, 'prompt') ?? null, instructions: request.system ?? '' };
    case 'tool':
      // A step's call has its numerals fitted to the tool's schema, for which a replay does not ask.
      return (key === OWN_CALL ? argsIn(input ?? undefined) : request.firstArgs) ?? request.args;
    case 'sql':
      return { ...sentBy(request), ...(request.writes && { writes: true }) };
    default:
      return sentBy(request);
  }
}

export function isSameTarget(a: AskedCall, b: AskedCall): boolean {
  return a.request.type === b.request.type && a.name === b.name;
}

export function isAnswered({ status }: CallRow): boolean {
  return status === 'succeeded' || status === 'failed' || status === 'denied';
}

export interface RecordedAnswer {
  call: CallRow;
  /** It was the answer to these very arguments. */
  isExact: boolean;
}

/**
 * The nth of a visit's equal calls gets the nth of the recorded ones. A write with other arguments gets the answer that
 * the write had, which says how it went. A read with other arguments gets none, as that would be about something else.
 */
export function findAnswer(
  recorded: Pick<RecordedVisit, 'calls' | 'input'>,
  call: AskedCall,
  { calls: earlier, input }: { calls: AskedCall[]; input: Preview | null },
): RecordedAnswer | undefined {
  const asked = askedFor(call, input);
  const alike = recorded.calls.filter((each) => isSameTarget(each, call));
  const before = earlier.filter((each) => isSameTarget(each, call));
  const equal = alike.filter((each) => isSameValue(askedFor(each, recorded.input), asked));
  if (equal.length === 0) {
    const other = alike[before.length];
    return other && !other.repeatable ? { call: other, isExact: false } : undefined;
  }
  const isReadAgain = call.key !== OWN_CALL && equal[0]?.repeatable;
  const count = before.filter((each) => isSameValue(askedFor(each, input), asked)).length;
  const found = equal[count] ?? (isReadAgain ? equal.at(-1) : undefined);
  return found && { call: found, isExact: true };
}

/** These come of a definition's own text and values, so a replay finds out for itself whether they still happen. */
const OWN_FAULTS: FailureCode[] = [
  'bad_value',
  'branch_failed',
  'child_failed',
  'code_error',
  'invalid_output',
  'item_failed',
  'stopped',
];

/** The definition's own text put it in words. The message of any other failure is the world's, or a part's. */
export function isOfDefinition(failure: Failure | null): boolean {
  return ['bad_value', 'code_error', 'stopped'].includes(failure?.code ?? '');
}

/** How the visit failed, if the world was the cause: a server that was down, say. */
export function outsideFailureOf({ status, error, isCut }: RecordedVisit): Failure | undefined {
  return status === 'failed' && !isCut && error && !OWN_FAULTS.includes(error.code) ? error : undefined;
}

/** What an API's definition says of the replies to one of its tools. A recorded answer was read by these. */
export function replyOptionsOf(pinned: PinnedSet, name: string): Json {
  const { server, tool } = splitToolName(name);
  const options = childOf(pinned.toolSource(server)?.document.tools, tool);
  return {
    accept: childOf(options, 'accept') ?? [],
    responseHeaders: childOf(options, 'responseHeaders') ?? [],
  };
}

/** Whether the tool's own definition has every call of it approved. */
export function asksBeforeCall(pinned: PinnedSet, name: string): boolean {
  const { server, tool } = splitToolName(name);
  const source = pinned.toolSource(server)?.document;
  const said = childOf(childOf(source?.tools, tool), 'approval');
  return said === undefined ? source?.kind === 'database' && tool === 'execute' : said === true;
}
