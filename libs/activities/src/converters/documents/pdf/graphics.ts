import type { Box } from './page';
import type { Pdfium } from './pdfium';

export interface Graphics {
  rules: Box[];
  pictures: Box[];
  /** Curves and slanted lines, of which drawings and letters that were turned into outlines are made. */
  curves: number;
}

type Matrix = [a: number, b: number, c: number, d: number, e: number, f: number];
type Point = [x: number, y: number];

const OBJECTS = { path: 2, image: 3, form: 5 };
const SEGMENTS = { line: 0, curve: 1, move: 2 };
/** A filled shape up to this thick is a line. */
const THIN = 2.5;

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
export function ruleOf({ left, bottom, right, top }: Box, thickest: number = THIN): Box | undefined {
  const [width, height] = [right - left, top - bottom];
  if (Math.min(width, height) > thickest || Math.max(width, height) <= THIN) return undefined;
  const [x, y] = [(left + right) / 2, (bottom + top) / 2];
  return width > height ? { left, right, bottom: y, top: y } : { left: x, right: x, bottom, top };
}

function addPath(pdfium: Pdfium, path: number, matrices: Matrix[], graphics: Graphics): void {
  const { api, out } = pdfium;
  api.FPDFPath_GetDrawMode(path, out, out + 4);
  const isStroked = pdfium.integer(1) !== 0;
  const shapes: Point[][] = [];
  for (let index = 0, count = api.FPDFPath_CountSegments(path); index < count; index++) {
    const segment = api.FPDFPath_GetPathSegment(path, index);
    const type = api.FPDFPathSegment_GetType(segment);
    api.FPDFPathSegment_GetPoint(segment, out, out + 4);
    const point = moved([pdfium.float(0), pdfium.float(1)], matrices);
    if (type === SEGMENTS.curve) graphics.curves++;
    if (type === SEGMENTS.line) shapes.at(-1)?.push(point);
    else shapes.push([point]);
  }
  for (const points of shapes) {
    const whole = ruleOf(boxOf(points));
    if (whole) graphics.rules.push(whole);
    else if (isStroked)
      for (const [at, point] of points.slice(1).entries()) {
        const side = ruleOf(boxOf([points[at] ?? point, point]), 0.5);
        if (side) graphics.rules.push(side);
        else graphics.curves++;
      }
  }
}

/** What a page draws besides text. No picture is decoded. */
export function graphicsOf(pdfium: Pdfium, page: number): Graphics {
  const { api, out } = pdfium;
  const graphics: Graphics = { rules: [], pictures: [], curves: 0 };

  function add(object: number, outer: Matrix[]): void {
    const type = api.FPDFPageObj_GetType(object);
    if (!Object.values(OBJECTS).includes(type)) return;
    api.FPDFPageObj_GetMatrix(object, out);
    const matrices = [[0, 1, 2, 3, 4, 5].map((at) => pdfium.float(at)) as Matrix, ...outer];
    if (type === OBJECTS.path) addPath(pdfium, object, matrices, graphics);
    else if (type === OBJECTS.image)
      graphics.pictures.push(boxOf([moved([0, 0], matrices), moved([1, 1], matrices)]));
    else
      for (let index = 0, count = api.FPDFFormObj_CountObjects(object); index < count; index++)
        add(api.FPDFFormObj_GetObject(object, index), matrices);
  }

  for (let index = 0, count = api.FPDFPage_CountObjects(page); index < count; index++)
    add(api.FPDFPage_GetObject(page, index), []);
  return graphics;
}
