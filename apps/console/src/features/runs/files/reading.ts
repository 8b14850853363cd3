import { dsvFormat } from 'd3-dsv';

export type FileView = 'image' | 'markdown' | 'table' | 'json' | 'text';

/** The first that fits. HTML, like any other source, is only ever text. */
const VIEWS: [FileView, RegExp][] = [
  ['image', /^image\/(png|jpeg|gif|webp|avif|svg\+xml)$/],
  ['markdown', /^text\/markdown/],
  ['table', /^text\/(csv|tab-separated-values)/],
  ['json', /[/+]json(;|$)/],
  ['text', /^text\/|[/+](xml|yaml|javascript|x-ndjson|jsonl|sql|x-sql|toml|x-sh)(;|$)/],
];

export function viewOf(mediaType: string): FileView | undefined {
  return VIEWS.find(([, types]) => types.test(mediaType))?.[0];
}

/** The first `limit` rows, split at whichever of comma, semicolon and tab gives the heading the most columns. */
export function readTable(text: string, limit: number): { rows: string[][]; total: number } {
  const start = text.slice(0, 10_000).trimStart();
  const columns = (delimiter: string): number => dsvFormat(delimiter).parseRows(start)[0]?.length ?? 0;
  const delimiter = [',', ';', '\t'].reduce((best, each) => (columns(each) > columns(best) ? each : best));
  let total = 0;
  const rows = dsvFormat(delimiter).parseRows(text, (row) => {
    const blank = row.length === 1 && row[0] === '';
    return blank || ++total > limit ? null : row;
  });
  return { rows, total };
}
