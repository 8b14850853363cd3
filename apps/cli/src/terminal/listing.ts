import type { Command } from 'commander';
import type { Listing } from '../api/paging';
import { note, printJson, printText, wantsJson } from '../output';
import { type Columns, table } from './table';
import { styled } from './text';

/** A list command's result: an array with `--json`, else a table, or `whenEmpty` on standard error. */
export function printListing<T>(
  command: Command,
  { items, hasMore }: Listing<T>,
  whenEmpty: string,
  columns: Columns<T>,
): void {
  if (wantsJson(command)) printJson(items);
  else if (items.length > 0) printText(table(items, columns));
  else note(whenEmpty);
  if (hasMore)
    note(styled('dim', `These are the newest ${items.length}. For more, pass --limit N or --limit all.`));
}
