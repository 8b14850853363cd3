/** Cells are not padded, so that a change to one row changes one line. */
export function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `|${cells.map((cell) => (cell ? ` ${cell.replaceAll('|', '\\|')} |` : ' |')).join('')}`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** "a, b or c" */
export function anyOf(items: string[]): string {
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(new Set(items));
}

/** As the manual's tables have it: with a full stop only after several sentences. */
export function asCell(...sentences: (string | false | undefined)[]): string {
  const text = sentences.flatMap((each) => (each ? each.replace(/\.$/, '') : [])).join('. ');
  return text.includes('. ') ? `${text}.` : text;
}
