const KINDS = {
  picture: ['picture', 'pictures'],
  chart: ['chart', 'charts'],
  object: ['embedded file', 'embedded files'],
  frame: ['embedded page', 'embedded pages'],
  control: ['list or slider', 'lists or sliders'],
  recording: ['recording', 'recordings'],
} as const;
export type UnreadKind = keyof typeof KINDS;

const MAX_NAMED = 20;

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function listed(items: string[]): string {
  const named =
    items.length > MAX_NAMED ? [...items.slice(0, MAX_NAMED), `${items.length - MAX_NAMED} more`] : items;
  return named.length > 1 ? `${named.slice(0, -1).join(', ')} and ${named.at(-1)}` : named.join('');
}

/** "page 4", "pages 4 and 5" or "pages 1, 4 to 9 and 12", from numbers in order. */
export function numbered(noun: string, numbers: number[]): string {
  const runs: number[][] = [];
  for (const number of numbers) {
    if (runs.at(-1)?.at(-1) === number - 1) runs.at(-1)?.push(number);
    else runs.push([number]);
  }
  const items = runs.flatMap((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run.map(String)));
  return `${noun}${numbers.length > 1 ? 's' : ''} ${listed(items)}`;
}

/** Gathers what a person sees in a document and its text lacks. */
export class Unread {
  /** The page or slide that is being read, if the format has those. */
  page: number | undefined;
  private readonly said: string[] = [];
  private readonly found = new Map<UnreadKind, { count: number; pages: Set<number> }>();

  constructor(private readonly pageNoun: string = 'page') {}

  add(kind: UnreadKind, count: number = 1): void {
    if (count <= 0) return;
    const entry = this.found.get(kind) ?? { count: 0, pages: new Set() };
    this.found.set(kind, entry);
    entry.count += count;
    if (this.page) entry.pages.add(this.page);
  }

  say(sentence: string): void {
    this.said.push(sentence.charAt(0).toUpperCase() + sentence.slice(1));
  }

  get sentences(): string[] {
    const kinds = [...this.found].map(([kind, { count, pages }]) => {
      const where = pages.size > 0 ? ` on ${numbered(this.pageNoun, [...pages])}` : '';
      const [one, many] = KINDS[kind];
      return `${counted(count, one, many)}${where} ${count === 1 ? 'is' : 'are'} not read.`;
    });
    return [...this.said, ...kinds];
  }
}

/** What stands in a picture's place: the description that its author gave it, if any. */
export function pictureText(description: string | null | undefined): string {
  const text = description?.replace(/\s+/g, ' ').trim();
  return text && !/\.(png|jpe?g|gif|svg|emf|wmf|bmp|tiff?)$/i.test(text) ? `[Picture: ${text}]` : '';
}
