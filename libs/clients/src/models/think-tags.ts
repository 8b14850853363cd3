const OPEN = '<think>';
const CLOSE = '</think>';
/** The end of reasoning whose opening tag was in the prompt, where some chat templates put it. */
const LONE_CLOSE = /(?:^|\n)<\/think>[ \t]*(?:\n|$)/;

interface Split {
  text: string;
  reasoning: string;
}

/** Takes `<think>…</think>` off the front of a reply as it streams. Further on, the tags are the reply's own words. */
export class ThinkTags {
  private state: 'start' | 'thinking' | 'answering' = 'start';
  private held = '';
  private hasThought = false;

  /** Gives what the piece makes certain, and holds back what may be a part of a tag. */
  push(piece: string): Split {
    const split = { text: '', reasoning: '' };
    this.held += piece;
    for (;;) {
      if (this.state === 'answering') return { ...split, text: this.take(this.held.length) };
      if (this.state === 'thinking') {
        const end = this.held.indexOf(CLOSE);
        split.reasoning += this.take(end < 0 ? Math.max(0, this.held.length - CLOSE.length) : end);
        if (end < 0) return split;
        this.take(CLOSE.length);
        this.state = 'start';
        continue;
      }
      const start = this.held.trimStart();
      if (start.length < OPEN.length && OPEN.startsWith(start)) return split;
      const opens = start.startsWith(OPEN);
      if (opens || this.hasThought) this.held = start.slice(opens ? OPEN.length : 0);
      this.hasThought ||= opens;
      this.state = opens ? 'thinking' : 'answering';
    }
  }

  /** Gives what was still held back. */
  end(): Split {
    const rest = this.take(this.held.length);
    if (this.state === 'thinking') return { text: '', reasoning: rest };
    return { text: this.hasThought ? rest.trimStart() : rest, reasoning: '' };
  }

  private take(length: number): string {
    const taken = this.held.slice(0, length);
    this.held = this.held.slice(length);
    return taken;
  }
}

/** Splits a whole reply at a closing tag that stands on a line of its own and was never opened. */
export function splitAtLoneClose(reply: string): Split | undefined {
  const match = LONE_CLOSE.exec(reply);
  const reasoning = reply.slice(0, match?.index);
  if (!match || reasoning.includes(OPEN)) return undefined;
  return { reasoning, text: reply.slice(match.index + match[0].length).trimStart() };
}
