import Turndown from 'turndown';
import type { DomElement } from './dom';

const MAX_COLSPAN = 50;

/** Old pages use tables for layout, and what such a table holds does not fit on a row. */
function holdsData(table: DomElement | null): boolean {
  return table !== null && table.querySelector('table, pre, h1, h2, h3') === null;
}

function addTables(turndown: Turndown): void {
  const known = new Map<DomElement | null, boolean>();
  const inDataTable =
    (...names: string[]) =>
    (node: DomElement): boolean => {
      if (!names.includes(node.nodeName)) return false;
      const table = node.closest('table');
      if (!known.has(table)) known.set(table, holdsData(table));
      return known.get(table) === true;
    };
  const spanOf = (cell: DomElement): number =>
    Math.min(Math.max(Math.floor(Number(cell.getAttribute('colspan'))) || 1, 1), MAX_COLSPAN);

  turndown.addRule('cell', {
    filter: inDataTable('TH', 'TD'),
    replacement: (text, cell: DomElement) =>
      ` ${text.replace(/\s+/g, ' ').trim().replaceAll('|', '\\|')}${' |'.repeat(spanOf(cell))}`,
  });
  turndown.addRule('row', { filter: inDataTable('TR'), replacement: (cells) => `\n|${cells}\n` });
  turndown.addRule('rows', { filter: inDataTable('THEAD', 'TBODY', 'TFOOT'), replacement: (rows) => rows });
  turndown.addRule('table', {
    filter: inDataTable('TABLE'),
    replacement(text) {
      const lines = text.split('\n').filter(Boolean);
      const caption = lines.filter((line) => !line.startsWith('|'));
      const [first = '|', ...rest] = lines.filter((line) => line.startsWith('|'));
      const widthOf = (row: string): number => row.split(' |').length - 1;
      const width = rest.reduce((most, row) => Math.max(most, widthOf(row)), widthOf(first));
      const heading = [first + ' |'.repeat(width - widthOf(first)), `|${' --- |'.repeat(width)}`];
      return `\n\n${caption.join('\n')}\n\n${[...heading, ...rest].join('\n')}\n\n`;
    },
  });
}

export function toMarkdown(root: DomElement): string {
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  turndown.addRule('preformatted', {
    filter: 'pre',
    replacement(_text, { textContent }: DomElement) {
      const longest = (textContent.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
      const fence = '`'.repeat(longest + 1);
      return `\n\n${fence}\n${textContent.trimEnd()}\n${fence}\n\n`;
    },
  });
  addTables(turndown);
  return turndown.turndown(root);
}
