/** Generated text, by the name under which a page asks for it. */
export type Blocks = Map<string, string>;

/** Prettier is told to leave a block alone, as it would pad the tables. */
const BLOCK =
  /^<!-- generated (.+) -->\n(?:<!-- prettier-ignore-start -->\n[^]*?<!-- prettier-ignore-end -->\n)?/gm;

export function blockNamesOf(page: string): string[] {
  return [...page.matchAll(BLOCK)].map(([, name = '']) => name);
}

/** Puts each block that the page asks for under its `<!-- generated NAME -->` line. */
export function fillBlocks(page: string, blocks: Blocks): string {
  return page.replace(BLOCK, (_, name: string) => {
    const text = blocks.get(name);
    if (text === undefined)
      throw new Error(`A page asks for "${name}", and the code has nothing of that name.`);
    return `<!-- generated ${name} -->\n<!-- prettier-ignore-start -->\n\n${text}\n\n<!-- prettier-ignore-end -->\n`;
  });
}
