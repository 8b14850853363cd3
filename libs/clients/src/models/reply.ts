import { type JsonObject, LIMITS, type Usage, utf8Length } from '@forge/domain';
import { ModelError, replyTooLarge } from './errors';
import { splitAtLoneClose, ThinkTags } from './think-tags';
import { ToolCallCollector, type ToolCallDelta } from './tool-calls';
import type { Completion, ReplySoFar } from './types';

/** Why the provider says that a reply has ended. */
export type Ending =
  | { kind: 'whole' }
  | { kind: 'cut' }
  | { kind: 'filtered' }
  | { kind: 'declined'; why: string }
  | { kind: 'unknown'; reason: string };

/** Far above what a step may run. It only stops a stream that never ends. */
const MAX_TOOL_CALLS = 1000;

type Counts = Partial<Record<keyof Usage, number | null>>;

function isCount(count: number | null | undefined): count is number {
  return Number.isSafeInteger(count) && Number(count) >= 0;
}

/** Builds a completion from its pieces, whichever wire format they came in. */
export class Reply {
  ending?: Ending;
  echo?: JsonObject;
  signed?: JsonObject[];
  /** It thought first, with no opening tag to show it. */
  thoughtUntagged = false;
  private readonly calls = new ToolCallCollector();
  private readonly tags = new ThinkTags();
  private text = '';
  private reasoning = '';
  /** The first half of a surrogate pair whose second is in the next piece. */
  private halfCharacter = '';
  private bytes = 0;
  private usage: Usage | null = null;

  constructor(private readonly onText: (delta: string) => void) {}

  get hasBegun(): boolean {
    return this.bytes > 0;
  }

  addText(piece: string): void {
    this.count(utf8Length(piece));
    const { text, reasoning } = this.tags.push(piece);
    this.reasoning += reasoning;
    const pending = this.halfCharacter + text;
    this.halfCharacter = /[\ud800-\udbff]/.test(pending.slice(-1)) ? pending.slice(-1) : '';
    this.emit(pending.slice(0, pending.length - this.halfCharacter.length));
  }

  /** What has been said so far was only a preamble, and this is the answer. */
  replaceText(answer: string): void {
    this.text = answer.toWellFormed();
  }

  addReasoning(piece: string): void {
    this.count(utf8Length(piece));
    this.reasoning += piece;
  }

  addCall(delta: ToolCallDelta): void {
    this.count(this.calls.add(delta));
    if (this.calls.count > MAX_TOOL_CALLS)
      throw new ModelError('rejected', `The model asked for more than ${MAX_TOOL_CALLS} tool calls at once`);
  }

  /** Counts that make no sense are as good as none. */
  setUsage({ input, output, cachedInput, cacheWrite }: Counts): void {
    if (!isCount(input) || !isCount(output) || input + output === 0) return;
    const [read = 0, written = 0] = [cachedInput, cacheWrite].map((count) => (isCount(count) ? count : 0));
    this.usage = {
      // Some gateways leave the cache's share out of the input.
      input: read + written > input ? input + read + written : input,
      output,
      ...(read > 0 && { cachedInput: read }),
      ...(written > 0 && { cacheWrite: written }),
    };
  }

  /** For whatever else the reply makes Forge keep. */
  count(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > LIMITS.valueBytes) throw replyTooLarge();
  }

  /** Call it once no more is coming. */
  soFar(): ReplySoFar {
    const rest = this.tags.end();
    this.emit(this.halfCharacter + rest.text);
    this.halfCharacter = '';
    this.reasoning += rest.reasoning;
    const untagged = this.reasoning === '' ? splitAtLoneClose(this.text) : undefined;
    if (untagged) {
      ({ text: this.text, reasoning: this.reasoning } = untagged);
      this.thoughtUntagged = true;
    }
    const reasoning = this.reasoning.trim().toWellFormed();
    return { text: this.text, ...(reasoning && { reasoning }), usage: this.usage };
  }

  /** Throws `ModelError` unless the reply is whole, so that no half-written call is ever made. */
  completion(): Completion {
    const soFar = this.soFar();
    const { ending, echo, signed } = this;
    switch (ending?.kind) {
      case undefined:
        throw new ModelError('unavailable', "The model's reply broke off before it was finished");
      case 'declined':
        throw new ModelError('rejected', `The model declined to answer${ending.why && `: ${ending.why}`}`);
      case 'filtered':
        throw new ModelError('rejected', "The provider's content filter stopped the reply");
      case 'cut':
        throw new ModelError('cut', "The model's reply was cut off at the limit on its length.");
      case 'unknown':
        throw new ModelError(
          'unknownEnd',
          `The model's reply ended for a reason that Forge does not know: ${ending.reason}.`,
        );
      case 'whole':
        if (this.calls.count === 0 && soFar.text.trim() === '')
          throw new ModelError(
            'empty',
            `The model ${soFar.reasoning ? 'reasoned, but gave no reply' : 'gave an empty reply'}.`,
          );
        return { ...soFar, toolCalls: this.calls.finish(), ...(echo && { echo }), ...(signed && { signed }) };
    }
  }

  private emit(text: string): void {
    if (text === '') return;
    const clean = text.toWellFormed();
    this.text += clean;
    this.onText(clean);
  }
}
