import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { build, distPath } from '../support/build';
import { docx, paragraph, pptx, shape, slideTable, wordTable, xlsx } from '../support/documents/office';
import { line, pdf, rows } from '../support/documents/pdf';
import { MACHINE, megabytes } from './measuring';

/** A unit is about a page: 20 lines of prose and 20 rows of a table. */
const USUAL = 50;
const CLOCK_TICK_MS = 10;

const times = <T>(count: number, make: (at: number) => T) =>
  Array.from({ length: count }, (_, at) => make(at));
const prose = (unit: number) =>
  times(20, (at) => `Clause ${unit} part ${at} says that the depot keeps its gates open until late.`);
const table = (count: number) => [
  ['Part', 'Depot', 'Net', 'Gross'],
  ...times(count, (at) => [`gasket${at}`, 'York', `${at}.10`, `${at}.90`]),
];
const grid =
  times(22, (at) => line(70, 474 - 18 * at, 470, 474 - 18 * at)).join('') +
  times(5, (at) => line(70 + 100 * at, 96, 70 + 100 * at, 474)).join('');

const FILES: Record<string, (units: number) => string | Buffer | Promise<Buffer>> = {
  pdf: (units) =>
    pdf(
      ...times(
        units,
        (at) =>
          rows(
            prose(at).map((each) => [each]),
            [72],
            800,
            14,
          ) +
          rows(table(20), [75, 175, 275, 375], 460, 18) +
          (at % 2 ? grid : ''),
      ),
    ),
  docx: (units) =>
    docx(
      times(units, prose)
        .flat()
        .map((each) => paragraph(each))
        .join('') + wordTable(table(20 * units)),
    ),
  pptx: (units) =>
    pptx(
      times(units, (at) => ({
        shapes:
          prose(at)
            .map((each) => shape(each))
            .join('') + slideTable(table(20)),
      })),
    ),
  html: (units) =>
    `<p>${times(units, prose).flat().join('<p>')}<table>${table(20 * units)
      .map((row) => `<tr><td>${row.join('<td>')}`)
      .join('')}</table>`,
  xlsx: (units) => xlsx([{ rows: table(100 * units) }]),
  csv: (units) => table(100 * units).join('\n'),
};

/** The converter's own processor time and peak memory, its start included. */
async function read(format: string, units: number) {
  const bytes = Buffer.from(await FILES[format]!(units));
  const converter = fork(distPath('document.mjs'), {
    execArgv: ['--max-old-space-size=512'],
    serialization: 'advanced',
  });
  try {
    converter.send({ format, bytes });
    const [reply] = await once(converter, 'message');
    assert.equal(reply.error, undefined);
    const [user, system] = readFileSync(`/proc/${converter.pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .map(Number);
    const peakMb = Math.round(megabytes(converter.pid!, 'VmHWM'));
    return { passages: reply.output.chunks.length, ms: (user! + system!) * CLOCK_TICK_MS, peakMb };
  } finally {
    converter.kill();
  }
}

async function main(): Promise<void> {
  await build('worker');
  const results: Record<string, object> = {};
  for (const format of Object.keys(FILES)) {
    const [usual, large] = [await read(format, USUAL), await read(format, 10 * USUAL)];
    Object.assign(results, { [format]: usual, [`${format}, ten times`]: large });
    if (large.ms > 10 * usual.ms || large.peakMb > 10 * usual.peakMb) process.exitCode = 1;
  }
  console.log(`Reading a document of ${USUAL} pages, and one of ten times that. ${MACHINE}`);
  console.table(results);
}

void main();
