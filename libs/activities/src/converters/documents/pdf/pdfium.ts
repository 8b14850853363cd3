import { unreadable } from '@forge/clients';
import { formatLimit, LIMITS } from '@forge/domain';
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';
import type { Box } from './page';

/** The package's types need Emscripten's, which need the browser's. */
interface Memory {
  HEAPU8: Uint8Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
  HEAP32: Int32Array;
  wasmExports: { malloc(size: number): number; free(pointer: number): void };
}

/** PDFium, which is Chrome's PDF engine. Its functions answer by writing to memory, which this reads. */
export class Pdfium {
  /** Where a function may write up to 64 bytes. */
  readonly out: number;
  private readonly memory: Memory;

  private constructor(readonly api: WrappedPdfiumModule) {
    this.memory = api.pdfium as unknown as Memory;
    this.out = this.memory.wasmExports.malloc(64);
  }

  static async load(): Promise<Pdfium> {
    const api = await init({ printErr: () => undefined });
    api.PDFiumExt_Init();
    return new Pdfium(api);
  }

  /** Returns its handle. */
  open(bytes: Buffer): number {
    const pointer = this.memory.wasmExports.malloc(bytes.length);
    this.memory.HEAPU8.set(bytes, pointer);
    const document = this.api.FPDF_LoadMemDocument(pointer, bytes.length, '');
    if (document) return document;
    const [password, security] = [4, 5];
    throw unreadable(
      [password, security].includes(this.api.FPDF_GetLastError())
        ? 'It is protected by a password. Save a copy without one.'
        : 'It cannot be read as a PDF: it is damaged, or of another kind.',
    );
  }

  float(index: number): number {
    return this.memory.HEAPF32[(this.out >>> 2) + index] ?? 0;
  }

  double(index: number): number {
    return this.memory.HEAPF64[(this.out >>> 3) + index] ?? 0;
  }

  integer(index: number): number {
    return this.memory.HEAP32[(this.out >>> 2) + index] ?? 0;
  }

  /** The box between the two corners that were written. */
  box(): Box {
    const [x1, y1, x2, y2] = [this.float(0), this.float(1), this.float(2), this.float(3)];
    return {
      left: Math.min(x1, x2),
      bottom: Math.min(y1, y2),
      right: Math.max(x1, x2),
      top: Math.max(y1, y2),
    };
  }

  /** A font's name, without the letters that mark a subset. Empty if it is very long. */
  name(write: (buffer: number, length: number) => number): string {
    const length = write(this.out, 64);
    const bytes = this.memory.HEAPU8.subarray(this.out, this.out + (length > 64 ? 0 : length - 1));
    return String.fromCharCode(...bytes).replace(/^[A-Z]{6}\+/, '');
  }

  /** `write` returns how many bytes the text takes, and writes it if there is room. */
  text(write: (buffer: number, length: number) => number): string {
    const length = write(0, 0);
    if (length <= 2) return '';
    const buffer = this.memory.wasmExports.malloc(length);
    write(buffer, length);
    const text = Buffer.from(this.memory.HEAPU8.subarray(buffer, buffer + length - 2)).toString('utf16le');
    this.memory.wasmExports.free(buffer);
    return text;
  }
}

/** PDFium stops itself when it gets no more memory. */
export function explainCrash(error: unknown): unknown {
  if (!(error instanceof Error) || error.name !== 'RuntimeError') return error;
  const limit = formatLimit(LIMITS.conversionBytes);
  return unreadable(
    `It cannot be read as a PDF: it is damaged, or needs more memory than the limit of ${limit}.`,
  );
}
