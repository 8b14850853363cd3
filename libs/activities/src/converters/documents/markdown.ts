// What Markdown shows otherwise than it is written.

/** A table of HTML in Markdown, which takes the converter to read. */
export const HTML_TABLE = /^ {0,3}(<(?!table)\w[^<>\n]{0,300}>){0,3}<table[\s>]/im;

/** Changes what lies between blocks of code. */
function outsideCode(markdown: string, change: (lines: string[]) => string[]): string {
  const parts: string[][] = [];
  let [lines, fence] = [[] as string[], ''];
  for (const line of markdown.split(/\r\n?|\n/)) {
    const mark = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, 200))?.[1];
    lines.push(line);
    if (!mark?.startsWith(fence)) continue;
    parts.push(fence ? lines : change(lines));
    [lines, fence] = [[], fence ? '' : mark];
  }
  return [...parts, fence ? lines : change(lines)].flat().join('\n');
}

/** A list whose items all have one number is counted up from it. */
export function withListNumbers(markdown: string): string {
  if (!/^ *\d{1,9}[.)] /m.test(markdown)) return markdown;
  /** The lists that are open, outermost first. */
  const lists: { indent: number; written: string; count: number }[] = [];
  return outsideCode(markdown, (lines) =>
    lines.map((line, at) => {
      const indent = line.search(/\S/);
      if (indent < 0) return line;
      const written = /^ *(\d{1,9})[.)] /.exec(line)?.[1];
      // Right under an item, a line needs no indent to be part of it.
      if (!written && lines[at - 1]?.trim() && !/^ *([#>*+|-]|```)/.test(line)) return line;
      while ((lists.at(-1)?.indent ?? -1) > indent) lists.pop();
      const list = lists.at(-1)?.indent === indent ? lists.pop() : undefined;
      if (!written) return line;
      const count = list?.written === written ? list.count + 1 : 0;
      lists.push({ indent, written, count });
      return count > 0 ? line.replace(written, String(Number(written) + count)) : line;
    }),
  );
}

/** Puts what `convert` makes of each table of HTML in its place. */
export function withHtmlTables(markdown: string, convert: (html: string) => string): string {
  return outsideCode(markdown, (lines) => {
    const written: string[] = [];
    let [table, depth] = [[] as string[], 0];
    for (const line of lines) {
      if (depth === 0 && !HTML_TABLE.test(line)) {
        written.push(line);
        continue;
      }
      table.push(line);
      depth += line.split(/<table\b/i).length - line.split(/<\/table\b/i).length;
      if (depth > 0) continue;
      written.push('', convert(table.join('\n')), '');
      [table, depth] = [[], 0];
    }
    return written.concat(table);
  });
}
