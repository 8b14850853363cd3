import { type Box, contains } from './page';
import type { Pdfium } from './pdfium';

/** A path that is small enough to be a box to tick, or its tick. */
export interface Figure {
  box: Box;
  form: 'square' | 'round' | 'slanted' | 'other';
  stroked: boolean;
  /** Filled, and not with white. */
  coloured: boolean;
}

interface Graphics {
  rules: Box[];
  pictures: Box[];
  /** Curves and slanted lines, of which drawings and letters that were turned into outlines are made. */
  curves: number;
  figures: Figure[];
  /** Whether a patch that is drawn after a text object hides this part of it. */
  isCovered: (object: number, ink: Box) => boolean;
}

type Matrix = [a: number, b: number, c: number, d: number, e: number, f: number];
type Point = [x: number, y: number];

const OBJECTS = { text: 1, path: 2, image: 3, form: 5 };
const SEGMENTS = { line: 0, curve: 1, move: 2 };
/** A filled shape up to this thick is a line. */
const THIN = 2.5;
const FIGURE_SIZE = 20;
/** A higher patch is a background, and may be followed by a scan of the text that it hides. */
const PATCH_HEIGHT = 100;
const MAX_PATCHES = 2000;

function moved([x, y]: Point, matrices: Matrix[]): Point {
  return matrices.reduce<Point>(
    ([u, v], [a, b, c, d, e, f]) => [a * u + c * v + e, b * u + d * v + f],
    [x, y],
  );
}

function boxOf(points: Point[]): Box {
  const box = { left: Infinity, bottom: Infinity, right: -Infinity, top: -Infinity };
  for (const [x, y] of points) {
    [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
    [box.bottom, box.top] = [Math.min(box.bottom, y), Math.max(box.top, y)];
  }
  return box;
}

/** The line along a thin box. */
function ruleOf({ left, bottom, right, top }: Box, thickest: number = THIN): Box | undefined {
  const [width, height] = [right - left, top - bottom];
  if (Math.min(width, height) > thickest || Math.max(width, height) <= THIN) return undefined;
  const [x, y] = [(left + right) / 2, (bottom + top) / 2];
  return width > height ? { left, right, bottom: y, top: y } : { left: x, right: x, bottom, top };
}

interface Path {
  /** Its runs of straight lines. A curve's points each stand alone. */
  shapes: Point[][];
  curves: number;
}

function pathOf(
  pdfium: Pdfium,
  count: number,
  segmentAt: (index: number) => number,
  matrices: Matrix[],
): Path {
  const { api, out } = pdfium;
  const path: Path = { shapes: [], curves: 0 };
  for (let index = 0; index < count; index++) {
    const segment = segmentAt(index);
    const type = api.FPDFPathSegment_GetType(segment);
    api.FPDFPathSegment_GetPoint(segment, out, out + 4);
    const point = moved([pdfium.float(0), pdfium.float(1)], matrices);
    if (type === SEGMENTS.curve) path.curves++;
    if (type === SEGMENTS.line) path.shapes.at(-1)?.push(point);
    else path.shapes.push([point]);
  }
  return path;
}

const sidesOf = (points: Point[]): Box[] =>
  points.slice(1).map((point, at) => boxOf([points[at] ?? point, point]));
const isSlanted = ({ left, bottom, right, top }: Box): boolean => Math.min(right - left, top - bottom) > 0.5;

function isRectangle({ shapes: [points = [], other] }: Path): boolean {
  return !other && points.length >= 4 && points.length <= 5 && !sidesOf(points).some(isSlanted);
}

function formOf({ shapes, curves }: Path, { left, right }: Box): Figure['form'] {
  const sides = shapes.flatMap(sidesOf);
  if (sides.some(isSlanted)) return 'slanted';
  const long = sides.filter((side) => side.right - side.left + side.top - side.bottom > 0.4 * (right - left));
  return long.length >= 3 ? 'square' : long.length === 0 && curves > 0 ? 'round' : 'other';
}

/** Whether nothing shows through a filled rectangle, and all of it is drawn. */
function isOpaque(pdfium: Pdfium, object: number, box: Box): boolean {
  const { api } = pdfium;
  if (api.FPDFPageObj_HasTransparency(object)) return false;
  const clip = api.FPDFPageObj_GetClipPath(object);
  return Array.from({ length: Math.max(api.FPDFClipPath_CountPaths(clip), 0) }).every((_, at) => {
    const count = api.FPDFClipPath_CountPathSegments(clip, at);
    if (count > 5) return false;
    const path = pathOf(pdfium, count, (index) => api.FPDFClipPath_GetPathSegment(clip, at, index), []);
    return isRectangle(path) && contains(boxOf(path.shapes.flat()), box, 1);
  });
}

/** Returns the area that it hides, if it is a patch. */
function addPath(pdfium: Pdfium, object: number, matrices: Matrix[], graphics: Graphics): Box | undefined {
  const { api, out } = pdfium;
  api.FPDFPath_GetDrawMode(object, out, out + 4);
  const [filled, stroked] = [pdfium.integer(0) !== 0, pdfium.integer(1) !== 0];
  const count = api.FPDFPath_CountSegments(object);
  const path = pathOf(pdfium, count, (index) => api.FPDFPath_GetPathSegment(object, index), matrices);
  graphics.curves += path.curves;
  for (const points of path.shapes) {
    const whole = ruleOf(boxOf(points));
    if (whole) graphics.rules.push(whole);
    else if (stroked)
      for (const side of sidesOf(points).map((each) => ruleOf(each, 0.5))) {
        if (side) graphics.rules.push(side);
        else graphics.curves++;
      }
  }

  const box = boxOf(path.shapes.flat());
  const [width, height] = [box.right - box.left, box.top - box.bottom];
  if (Math.min(width, height) <= THIN) return undefined;
  if (Math.max(width, height) <= FIGURE_SIZE) {
    api.FPDFPageObj_GetFillColor(object, out, out + 4, out + 8, out + 12);
    const coloured = filled && [0, 1, 2].some((at) => pdfium.integer(at) < 235);
    const form = formOf(path, box);
    graphics.figures.push({ box, form, stroked, coloured });
    // The round corners of boxes to tick make no drawing.
    if (form === 'square') graphics.curves -= path.curves;
  }
  const mayHide = filled && height < PATCH_HEIGHT && matrices.length === 1 && isRectangle(path);
  return mayHide && isOpaque(pdfium, object, box) ? box : undefined;
}

/** What a page draws besides text. No picture is decoded. */
export function graphicsOf(pdfium: Pdfium, page: number): Graphics {
  const { api, out } = pdfium;
  const patches: Box[] = [];
  /** For each text object, how many patches are drawn before it. */
  const earlier = new Map<number, number>();
  const graphics: Graphics = {
    ...{ rules: [], pictures: [], curves: 0, figures: [] },
    isCovered: (object, ink) =>
      patches.some((patch, at) => contains(patch, ink) && at >= (earlier.get(object) ?? Infinity)),
  };

  function add(object: number, outer: Matrix[]): void {
    const type = api.FPDFPageObj_GetType(object);
    if (type === OBJECTS.text) earlier.set(object, patches.length);
    if (type === OBJECTS.text || !Object.values(OBJECTS).includes(type)) return;
    api.FPDFPageObj_GetMatrix(object, out);
    const matrices = [[0, 1, 2, 3, 4, 5].map((at) => pdfium.float(at)) as Matrix, ...outer];
    if (type === OBJECTS.path) {
      const patch = addPath(pdfium, object, matrices, graphics);
      if (patch && patches.length < MAX_PATCHES) patches.push(patch);
    } else if (type === OBJECTS.image)
      graphics.pictures.push(boxOf([moved([0, 0], matrices), moved([1, 1], matrices)]));
    else
      for (let index = 0, count = api.FPDFFormObj_CountObjects(object); index < count; index++)
        add(api.FPDFFormObj_GetObject(object, index), matrices);
  }

  for (let index = 0, count = api.FPDFPage_CountObjects(page); index < count; index++)
    add(api.FPDFPage_GetObject(page, index), []);
  return graphics;
}
