import type { Readable } from 'node:stream';

const NEWLINE = 10;

/**
 * Hands over each whole line, in time that grows no faster than its length. Node's readline has no limit, and split2
 * and the MCP SDK go over all that they hold at every chunk. A line past the limit ends the stream.
 */
export function readLines(
  stream: Readable,
  maxBytes: number,
  { onLine, onTooLong }: { onLine: (line: string) => void; onTooLong: () => void },
): void {
  let pieces: Buffer[] = [];
  let length = 0;
  stream.on('data', (chunk: Buffer) => {
    for (let start = 0; start < chunk.length && !stream.destroyed;) {
      const end = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      pieces.push(piece);
      length += piece.length;
      if (length > maxBytes) {
        pieces = [];
        stream.destroy();
        return onTooLong();
      }
      if (end < 0) return;
      const line = Buffer.concat(pieces, length).toString();
      [pieces, length, start] = [[], 0, end + 1];
      onLine(line);
    }
  });
}
