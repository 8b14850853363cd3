import { asProse, struckOut } from '@forge/domain';
import Turndown from 'turndown';
import { type Grid, markdownTable, requireCellsWithinLimit } from '../table';
import type { DomDocument, DomElement } from './dom';
import { AS_IS, ITEM_NUMBER } from './looks';

const MAX_COLSPAN = 1000;
const GROUP_SIZE = 200;
const STARTS_A_LINE = /^(P|DIV|H[1-6]|LI|DT|BR|UL|OL|TABLE|PRE|SECTION|ARTICLE|BLOCKQUOTE)$/;

function rowsOf(table: DomElement): DomElement[] {
  const groups = ['THEAD', 'TBODY', 'TFOOT'].flatMap((name) =>
    table.children.filter(({ nodeName }) => nodeName === name),
  );
  return [...groups, table].flatMap(({ children }) => children.filter(({ nodeName }) => nodeName === 'TR'));
}

function isHeader(row: DomElement): boolean {
  const inHead = row.parentNode?.nodeName === 'THEAD';
  return (
    inHead || row.children.every(({ nodeName, textContent }) => nodeName === 'TH' || !textContent.trim())
  );
}

/** Old pages use tables for layout, and what such a table holds does not fit on a row. */
function holdsData(table: DomElement): boolean {
  if (table.querySelector('table, pre, h1, h2, h3') === null) return true;
  const [first] = rowsOf(table);
  return first !== undefined && first.children.filter(({ nodeName }) => nodeName === 'TH').length > 1;
}

function gridOf(rows: DomElement[], texts: WeakMap<DomElement, string>): Grid {
  const grid: Grid = rows.map(() => []);
  let size = 0;
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const element of row.children) {
      const cell = { text: texts.get(element) ?? '' };
      const columns = Math.min(
        Math.max(parseInt(element.getAttribute('colspan') ?? '') || 1, 1),
        MAX_COLSPAN,
      );
      const down = parseInt(element.getAttribute('rowspan') ?? '');
      const bottom = top + (down === 0 ? Infinity : down > 0 ? down : 1);
      while (grid[top]?.[left]) left++;
      for (let at = top; at < bottom && rows[at]?.parentNode === row.parentNode; at++) {
        requireCellsWithinLimit((size += columns));
        const cells = grid[at] ?? [];
        cells.length = Math.max(cells.length, left + columns);
        cells.fill(cell, left, left + columns);
      }
    }
  }
  return grid;
}

function addTables(turndown: Turndown): void {
  const known = new Map<DomElement, boolean>();
  const texts = new WeakMap<DomElement, string>();
  const inDataTable =
    (...names: string[]) =>
    (node: DomElement): boolean => {
      const table = names.includes(node.nodeName) && node.closest('table');
      if (!table) return false;
      if (!known.has(table)) known.set(table, holdsData(table));
      return known.get(table) === true;
    };

  turndown.addRule('cell', {
    filter: inDataTable('TH', 'TD'),
    replacement(text, cell: DomElement) {
      texts.set(cell, text);
      return '';
    },
  });
  turndown.addRule('rows', { filter: inDataTable('TR', 'THEAD', 'TBODY', 'TFOOT'), replacement: () => '' });
  turndown.addRule('table', {
    filter: inDataTable('TABLE'),
    replacement(caption, table: DomElement) {
      const rows = rowsOf(table);
      const headerRows = rows.findIndex((row) => !isHeader(row));
      return `\n\n${caption.trim()}\n\n${markdownTable(gridOf(rows, texts), headerRows)}\n\n`;
    },
  });
}

/** Turndown copies all that it has written for each child of an element, so no element keeps very many. */
function groupChildren(document: DomDocument, root: DomElement): void {
  for (const parent of [root, ...root.querySelectorAll('*')]) {
    const nodes = parent.childNodes;
    if (nodes.length < 2 * GROUP_SIZE || /^(TABLE|THEAD|TBODY|TFOOT|TR|PRE)$/.test(parent.nodeName)) continue;
    const size = Math.max(GROUP_SIZE, Math.sqrt(nodes.length));
    let group: DomElement | undefined;
    let count = 0;
    for (const node of [...nodes]) {
      if (!group || (count >= size && STARTS_A_LINE.test(node.nodeName))) {
        node.before((group = document.createElement('div')));
        count = 0;
      }
      group.append(node);
      count++;
    }
  }
}

/** `root` has been through `showAsSeen`. Without `escapes`, the result is for reading as it is, not for rendering. */
export function toMarkdown(document: DomDocument, root: DomElement, { escapes = true } = {}): string {
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  if (!escapes) turndown.escape = asProse;
  turndown.addRule('preformatted', {
    filter: 'pre',
    replacement(_text, { textContent }: DomElement) {
      const longest = (textContent.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
      const fence = '`'.repeat(longest + 1);
      return `\n\n${fence}\n${textContent.trimEnd()}\n${fence}\n\n`;
    },
  });
  turndown.addRule('item', {
    filter: 'li',
    replacement(text, item: DomElement) {
      const number = item.getAttribute(ITEM_NUMBER);
      const label = number === null ? '- ' : `${number}. `;
      return `\n${label}${text.trim().replace(/\n(?=.)/g, `\n${' '.repeat(label.length)}`)}\n`;
    },
  });
  turndown.addRule('struck', {
    filter: (node: DomElement) => node.nodeName === 'DEL' && node.children.length === 0,
    replacement: struckOut,
  });
  turndown.addRule('as is', {
    filter: (node: DomElement) => node.getAttribute(AS_IS) !== null,
    replacement: (_text, { textContent }: DomElement) => textContent.trim(),
  });
  addTables(turndown);
  groupChildren(document, root);
  return turndown.turndown(root);
}
