import { LIMITS } from '@forge/domain';
import { LRUCache } from 'lru-cache';
import type { ModelError } from './errors';
import type { PreparedCall, Quirk } from './formats/wire-format';
import { carriesReasoning } from './messages';

// Servers differ in what they take, and only their refusals tell. A refusal costs nothing, so a call that is refused
// for something that Forge itself put in is sent again without it. What a person asked for is never dropped.

interface Remedy {
  quirk: Quirk;
  refusal: RegExp;
  applies: (call: PreparedCall) => boolean;
  /** It holds for the model's later calls too. */
  lasts: boolean;
}

const isChat = ({ endpoint }: PreparedCall): boolean => endpoint.api === 'chat';
const isResponses = ({ endpoint }: PreparedCall): boolean => endpoint.api === 'responses';

const REMEDIES: Remedy[] = [
  {
    quirk: 'newLimitName',
    refusal: /(unsupported|not supported|use).*max_completion_tokens|unsupported.parameter.*max_tokens/i,
    applies: (call) => isChat(call) && call.maxOutputTokens !== undefined,
    lasts: true,
  },
  { quirk: 'noUsageOption', refusal: /stream_options/, applies: isChat, lasts: true },
  {
    quirk: 'noSummary',
    refusal: /reasoning.summar|parameter:? .?reasoning.?(?![\w.])/i,
    applies: isResponses,
    lasts: true,
  },
  {
    quirk: 'noEncryptedReasoning',
    refusal: /encrypted content is not supported|_error (\w+ )?include\b/i,
    applies: isResponses,
    lasts: true,
  },
  {
    quirk: 'toolsWithoutReasoning',
    refusal: /function tools.*reasoning_effort/i,
    applies: (call) => isChat(call) && call.tools.length > 0 && call.params.reasoningEffort === undefined,
    lasts: true,
  },
  {
    quirk: 'staleReasoning',
    refusal:
      /signature|encrypted.content|thinking.{0,3} block|item with id|reasoning.{0,10}(item|unsupported|not permitted)/i,
    applies: ({ messages }) => messages.some(carriesReasoning),
    lasts: false,
  },
];

const ABOUT_OUTPUT = /max_(completion_|output_|new_)?tokens|in the (completion|output)|output tokens/i;
const ABOUT_FORMAT = /response_format|json.?schema|grammar/i;

/** Only saves a refusal, so each process may keep its own. */
const learnt = new LRUCache<string, { quirks: Quirk[]; outputLimit?: number }>({ max: 1000, ttl: 3_600_000 });

/** What one call has learnt of its model, with what earlier calls did. */
export class Quirks {
  private readonly found: Set<Quirk>;
  /** The longest reply that the model may be asked for, as far as refusals have shown. */
  outputLimit: number;

  constructor(private readonly model: string) {
    const known = learnt.get(model);
    this.found = new Set(known?.quirks);
    this.outputLimit = known?.outputLimit ?? Infinity;
  }

  has(quirk: Quirk): boolean {
    return this.found.has(quirk);
  }

  remember(quirk: Quirk): void {
    if (!this.has(quirk))
      learnt.set(this.model, {
        ...learnt.get(this.model),
        quirks: [...(learnt.get(this.model)?.quirks ?? []), quirk],
      });
    this.found.add(quirk);
  }

  /** True if the call is worth sending again. `mayLower` says that its limit on output is Forge's own choice. */
  learnFrom(
    { fault, details: { answer, refused } }: ModelError,
    call: PreparedCall,
    mayLower: boolean,
  ): boolean {
    if (!answer || !refused) return false;
    const { status, text } = answer;
    const isInvalid = status === 400 || status === 422;
    const remedy =
      (isInvalid || status === 404) &&
      REMEDIES.find(({ quirk, refusal, applies }) => !this.has(quirk) && refusal.test(text) && applies(call));
    if (remedy) {
      if (remedy.lasts) this.remember(remedy.quirk);
      this.found.add(remedy.quirk);
      return true;
    }
    const asked = call.maxOutputTokens ?? 0;
    if (
      mayLower &&
      asked > LIMITS.leastOutputTokens &&
      status < 500 &&
      fault !== 'unavailable' &&
      ABOUT_OUTPUT.test(text)
    ) {
      // Beside a long prompt, the history gives way before an ordinary reply does.
      if (fault !== 'rejected' && asked <= LIMITS.assumedOutputTokens) return false;
      this.lowerOutputLimit(asked, text, fault === 'rejected');
      return true;
    }
    // Each server takes its own part of JSON Schema. The schema is in the prompt as well, and the reply is checked.
    const mayBeTheFormat = (isInvalid && fault === 'rejected') || ABOUT_FORMAT.test(text);
    if (!call.schema || !mayBeTheFormat) return false;
    this.found.add('noResponseFormat');
    return true;
  }

  /** To the limit that the refusal names, else by half. One that depends on the prompt is not remembered. */
  private lowerOutputLimit(asked: number, refusal: string, lasts: boolean): void {
    const named = (refusal.replace(/[\w.]*[a-z][\w.]*(-[\w.]+)+/gi, '').match(/\d+/g) ?? []).map(Number);
    const lower = named.filter((count) => count < asked && count >= LIMITS.leastOutputTokens);
    this.outputLimit = lasts && lower.length > 0 ? Math.max(...lower) : Math.floor(asked / 2);
    if (lasts)
      learnt.set(this.model, { quirks: [], ...learnt.get(this.model), outputLimit: this.outputLimit });
  }
}
