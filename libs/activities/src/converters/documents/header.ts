const MAX_HEADER_ROWS = 4;

/** A number or an amount, which heads no column. A year may. */
export function isFigure(cell: string | undefined = ''): boolean {
  return (
    /^[(+−-]?\p{Sc}? ?[−-]?\d[\d.,'’\s]{0,30}(%|\p{Sc}|[A-Z]{3})?\)?$/u.test(cell) &&
    !/^(19|20)\d\d$/.test(cell)
  );
}

/** The labels that the row has more than once, such as Plan and Actual under each year. */
function repeatedIn(row: string[]): Set<string> {
  const seen = new Set<string>();
  return new Set(row.filter((label) => label && (seen.has(label) || !seen.add(label))));
}

/** Whether `row` names the columns within the groups that `above` names, or gives their units. */
export function isSubheader(above: string[], row: string[], next: string[]): boolean {
  if (row.some((cell) => isFigure(cell))) return false;
  const repeats = repeatedIn(row).size > 1;
  const hasStub = Boolean(above[0] && next[0]) && (!row[0] || row[0] === above[0]);
  const own = row.flatMap((label, at) => (label && label !== above[at] ? at : []));
  if (hasStub && own.length > 0 && own.every((at) => isFigure(next[at]))) return true;
  const headsNumber = (at: number): boolean => /^\W*\d/.test(next[at] ?? '') && !/^\W*\d/.test(row[at] ?? '');
  return own.some((at) => {
    const [left, group] = [row[at - 1], above[at - 1]];
    if (!left || row[at] === left) return false;
    if (!group) return repeats && Boolean(above[at]) && at > 1;
    if (above[at] && above[at] !== group) return false;
    return repeats || hasStub || headsNumber(at) || headsNumber(at - 1);
  });
}

/** Where each group starts, if the same labels come in each, and how many those are. */
function groupsIn(row: string[]): { starts: number[]; width: number } | undefined {
  const repeated = repeatedIn(row);
  const first = row.find((label) => repeated.has(label));
  const starts = row.flatMap((label, at) => (label === first ? at : []));
  const [start = 0, second = 0] = starts;
  const labels = row.slice(start, second).filter(Boolean);
  const isRegular = starts.every((from) => labels.every((label, at) => row[from + at] === label));
  return labels.length > 1 && isRegular ? { starts, width: labels.length } : undefined;
}

/** Gives each column its group's name, which a file without merged cells has over only one of them. */
function spread(above: string[], row: string[]): string[] {
  if (above.some((label, at) => label && label === above[at - 1])) return above;
  const labels = Array.from(row, (_, at) => above[at] ?? '').concat(above.slice(row.length));
  const groups = groupsIn(row);
  if (!groups) {
    for (let at = 1; at < row.length; at++) if (row[at] && row[at - 1]) labels[at] ||= labels[at - 1] ?? '';
    return labels;
  }
  for (const start of groups.starts) {
    const [name, other] = labels.slice(start, start + groups.width).filter(Boolean);
    if (name && !other) labels.fill(name, start, start + groups.width);
  }
  return labels;
}

/** One name for each column, such as "2027 Actual", from the first rows. `declared` of them are known to be header. */
export function headerOf(rows: string[][], declared: number = 1): { labels: string[]; depth: number } {
  let labels = rows[0] ?? [];
  let depth = 1;
  for (; depth < Math.min(MAX_HEADER_ROWS, rows.length - 1); depth++) {
    const [above = [], row = [], next = []] = rows.slice(depth - 1, depth + 2);
    if (row.length < 2 || (depth >= declared && !isSubheader(above, row, next))) break;
    const groups = spread(labels, row);
    labels = Array.from({ length: Math.max(groups.length, row.length) }, (_, at) =>
      [groups[at], row[at] !== above[at] && row[at]].filter(Boolean).join(' '),
    );
  }
  return { labels, depth };
}
