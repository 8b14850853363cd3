import type { Grid } from '../table';

// Lengths are in points. `x` grows along the text and `y` towards the top of its letters.

/** A character, a ligature, or all of a form field's value. */
export interface Glyph {
  text: string;
  x: number;
  end: number;
  /** Of its baseline. */
  y: number;
  size: number;
  /** The file has a space before it. */
  spaced?: boolean;
  struck?: boolean;
}

export interface Box {
  left: number;
  bottom: number;
  right: number;
  top: number;
}

/** A page's text that runs in one direction, turned so that it runs to the right. */
export interface Layer {
  /** In the order in which they are drawn. */
  glyphs: Glyph[];
  /** Straight lines, each without width or without height. */
  rules: Box[];
}

/** Glyphs that are read in one go: a line, or what a cell has on a line. */
export interface Piece {
  glyphs: Glyph[];
  x: number;
  end: number;
  y: number;
  size: number;
}

export interface Line {
  kind: 'line';
  text: string;
  /** Of its smallest letters, so that a drop capital makes no heading. */
  size: number;
  y: number;
  /** It runs another way than most of its page. */
  isAside?: boolean;
}

export interface Column {
  x: number;
  end: number;
}

export interface Table {
  kind: 'table';
  grid: Grid;
  columns: Column[];
  y: number;
}

export type Block = Line | Table;

export function overlap(a: Column, b: Column): number {
  return Math.min(a.end, b.end) - Math.max(a.x, b.x);
}

export function contains(outer: Box, inner: Box, slack: number = 0): boolean {
  return (
    inner.left >= outer.left - slack &&
    inner.right <= outer.right + slack &&
    inner.bottom >= outer.bottom - slack &&
    inner.top <= outer.top + slack
  );
}

export function middleOf({ x, end }: Column): number {
  return (x + end) / 2;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}

/** In a list that is in order, the place of the first item that passes. */
export function firstWhere<T>(items: T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}
