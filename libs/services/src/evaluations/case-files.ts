import {
  OfficeFile,
  readTable,
  readWorkbook,
  type Sheet,
  type SheetRow,
  unreadable,
  withoutFence,
} from '@forge/clients';
import {
  type Case,
  ForgeError,
  formatLimit,
  isJsonObject,
  isWorkbookName,
  type Json,
  type JsonObject,
  LIMITS,
  messageOf,
  parseJsonText,
  resolveVariables,
  type Runnable,
  type SourceFile,
  toText,
  variableType,
} from '@forge/domain';
import { requireRole } from '../access/actors';
import { getDefinition } from '../definitions/find';
import { latestOf } from '../definitions/latest';
import { requireFile } from '../platform/input';
import type { Context } from '../platform/platform';
import { unifyNumbers } from './case-numbers';

interface CaseFile {
  cases: Case[];
  /** The columns, fields or sheets that mean nothing to a case, or are hidden. */
  ignored: string[];
  columns: CaseColumn[];
}

interface CaseColumn {
  heading: string;
  /** Null if it is left out. */
  meaning: string | null;
}

/** What a person says that columns mean, by their headings. Null leaves one out. */
export type ColumnChoices = Record<string, Json>;

type Field = 'input' | 'expected' | 'tools' | 'source' | 'vars';
/** A field of a case, or one of the target's variables. */
type Meaning = Field | `vars.${string}`;
type Entry = [heading: string, value: Json];

/** In order of preference, for a file that has several. */
const HEADINGS: Record<Field, string[]> = {
  input: ['input', 'inputs', 'question', 'prompt', 'query', 'message'],
  expected: [
    'expected',
    'expectedoutput',
    'expectedanswer',
    'expectedresult',
    'answer',
    'ideal',
    'reference',
    'groundtruth',
  ],
  tools: ['tools', 'expectedtools'],
  source: ['source'],
  vars: ['vars', 'variables'],
};

const NO_HEADER =
  'No row has a column called "input". Put a header above the cases, with "input" and "expected".';
/** How far down a sheet its header may be. */
const HEADER_ROWS = 50;
const COLUMNS_LISTED = 100;
const WORKBOOK_CELLS = 100 * LIMITS.casesPerEvaluation;

const plain = (heading: string): string => heading.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A variable comes before another word for a field, so a `question` column fills a variable of that name. */
function meaningsOf(headings: string[], variables: string[]): (Meaning | undefined)[] {
  const plains = headings.map(plain);
  const meanings = plains.map((heading): Meaning | undefined => {
    const variable = variables.find((name) => [plain(name), plain(`vars.${name}`)].includes(heading));
    return variable && heading !== 'expected' ? `vars.${variable}` : undefined;
  });
  for (const [field, words] of Object.entries(HEADINGS)) {
    const word = words.find((each) => plains.some((heading, at) => heading === each && !meanings[at]));
    plains.forEach((heading, at) => void (heading === word && (meanings[at] = field as Field)));
  }
  return meanings;
}

function withChoices(
  usual: (Meaning | undefined)[],
  headings: string[],
  choices: ColumnChoices,
  variables: string[],
): (Meaning | undefined)[] {
  const possible = [...Object.keys(HEADINGS), ...variables.map((name) => `vars.${name}`)] as Meaning[];
  const taken = Object.values(choices);
  return headings.map((heading, at) => {
    if (!Object.hasOwn(choices, heading)) return taken.includes(usual[at] ?? '') ? undefined : usual[at];
    const meaning = possible.find((each) => each === choices[heading]);
    if (meaning ?? choices[heading] === null) return meaning;
    throw new ForgeError('BAD_INPUT', `The column "${heading}" can be one of ${possible.join(', ')}.`);
  });
}

const startsCase = (meaning: Meaning | undefined): boolean =>
  meaning === 'input' || Boolean(meaning?.startsWith('vars'));

function syntaxFault(text: string): string {
  try {
    JSON.parse(text);
    return `it nests deeper than ${LIMITS.valueDepth} levels`;
  } catch (error) {
    return messageOf(error);
  }
}

class CaseReader {
  private readonly cases: Case[] = [];
  private readonly unused = new Set<string>();
  private readonly variables: string[];

  private readonly seen = new Map<string, Meaning | undefined>();

  constructor(
    private readonly declared: NonNullable<Runnable['variables']>,
    private readonly choices: ColumnChoices,
  ) {
    this.variables = Object.keys(declared);
  }

  /** As far as it has read, so also after a fault. */
  get columns(): CaseColumn[] {
    return [...this.seen].map(([heading, meaning = null]) => ({ heading, meaning }));
  }

  finish(): CaseFile {
    if (this.cases.length === 0) throw unreadable('It holds no cases.');
    const absent = Object.keys(this.choices).find((heading) => !this.seen.has(heading));
    if (absent !== undefined)
      throw unreadable(`It has no column called "${absent}", but ${[...this.seen.keys()].join(', ')}.`);
    return { cases: this.cases, ignored: [...this.unused], columns: this.columns };
  }

  readJson(text: string): void {
    const whole = parseJsonText(text);
    if (whole !== undefined)
      return [whole].flat().forEach((item, at) => this.addRecord(`Item ${at + 1}`, item));
    if (/^\s*(\[|\{\s*\n)/.test(text)) throw unreadable(`It is not valid JSON: ${syntaxFault(text)}.`);
    for (const [at, line] of text.split(/\r\n?|\n/).entries()) {
      if (line.trim() === '') continue;
      const record = parseJsonText(line);
      if (record === undefined)
        throw unreadable(
          `Line ${at + 1} is not a JSON object: ${syntaxFault(line)}. JSON Lines has one on each line.`,
        );
      this.addRecord(`Line ${at + 1}`, record);
    }
  }

  readCsv(text: string): void {
    const table = this.findHeader((isHeader) => readTable(text, isHeader));
    if (!table) {
      const guessed = readTable(text);
      throw this.noHeader(guessed?.rows[guessed.header]);
    }
    this.addRows(table.rows.slice(table.header), ({ line }) => `Line ${line}`);
  }

  readSheets(sheets: Sheet[]): void {
    let [size, tables] = [0, 0];
    for (const { name, rows, hiddenRows, hiddenColumns, uncalculated } of sheets) {
      // A workbook stores a text once, however many cells have it.
      for (const { cells } of rows)
        requireWithinLimit((size += cells.reduce((sum, cell) => sum + cell.length, 0)));
      const header = this.findHeader((isHeader) =>
        rows.slice(0, HEADER_ROWS).find(({ cells }) => isHeader(cells)),
      );
      if (!header) {
        this.unused.add(`the sheet ${name}`);
        continue;
      }
      if (uncalculated[0])
        throw unreadable(
          `No result is saved for the formula in ${name}!${uncalculated[0]}. Open the file in a spreadsheet and save it.`,
        );
      if (hiddenRows + hiddenColumns > 0) this.unused.add(`what is hidden in ${name}`);
      this.addRows(rows.slice(rows.indexOf(header)), ({ line }) => `Row ${line} of ${name}`);
      tables++;
    }
    if (tables === 0) {
      const rows = sheets[0]?.rows ?? [];
      throw this.noHeader(rows.find(({ cells }) => cells.filter(Boolean).length > 1) ?? rows[0]);
    }
  }

  /** The row that looks most like one gives the columns, for a person to say what they mean. */
  private noHeader(likeliest: SheetRow | undefined): Error {
    this.readHeader(likeliest?.cells.map((cell) => cell.trim()) ?? []);
    return unreadable(NO_HEADER);
  }

  private meaningsIn(headings: string[]): (Meaning | undefined)[] {
    return withChoices(meaningsOf(headings, this.variables), headings, this.choices, this.variables);
  }

  private readHeader(headings: string[]): (Meaning | undefined)[] {
    const meanings = this.meaningsIn(headings);
    for (const [at, heading] of headings.entries())
      if (heading && (this.seen.size < COLUMNS_LISTED || Object.hasOwn(this.choices, heading)))
        this.seen.set(heading, meanings[at]);
    return meanings;
  }

  /** A title can be one of the words too, so a row with two of them comes first. */
  private findHeader<Found>(
    find: (isHeader: (cells: string[]) => boolean) => Found | undefined,
  ): Found | undefined {
    const known = (cells: string[]): Meaning[] =>
      this.meaningsIn(cells.map((cell) => cell.trim())).flatMap((meaning) => meaning ?? []);
    return (
      find((cells) => known(cells).some(startsCase) && known(cells).length > 1) ??
      find((cells) => known(cells).some(startsCase))
    );
  }

  private addRows([first, ...rows]: SheetRow[], placeOf: (row: SheetRow) => string): void {
    const header = first?.cells.map((cell) => cell.trim()) ?? [];
    const meanings = this.readHeader(header);
    for (const [name, variable] of Object.entries(this.declared)) {
      const column = meanings.indexOf(`vars.${name}`);
      if (column >= 0 && variableType(variable) === 'number') unifyNumbers(rows, column, placeOf);
    }
    for (const row of rows) {
      const { cells } = row;
      if (cells.slice(header.length).some((cell) => cell.trim() !== ''))
        throw unreadable(
          `${placeOf(row)} has more cells than the header. Put a cell that holds the separator in quotation marks.`,
        );
      // Sheets that were joined repeat their header.
      if (header.length > 1 && header.every((heading, at) => cells[at]?.trim() === heading)) continue;
      this.add(
        placeOf(row),
        header.map((heading, at) => [heading, cells[at]?.trim() ?? '']),
        meanings,
      );
    }
  }

  private addRecord(place: string, record: Json): void {
    if (!isJsonObject(record)) throw unreadable(`${place} is not a JSON object.`);
    this.add(place, Object.entries(record), this.readHeader(Object.keys(record)));
  }

  /** A row of units would otherwise fail only as its case ran. */
  private checkTypes(place: string, vars: JsonObject): void {
    const given = Object.entries(this.declared).filter(([name]) => Object.hasOwn(vars, name));
    try {
      for (const [name, variable] of given)
        resolveVariables({ [name]: variable }, { [name]: vars[name] ?? null });
    } catch (error) {
      throw unreadable(`${place}: ${messageOf(error)}`);
    }
  }

  private add(place: string, entries: Entry[], meanings: (Meaning | undefined)[]): void {
    const twice = meanings.findIndex((meaning, at) => meaning && meanings.indexOf(meaning) < at);
    if (twice >= 0)
      throw unreadable(`It has two columns called "${entries[twice]?.[0]}". Remove or rename one.`);
    const given: Case = { input: '' };
    for (const [at, [heading, value]] of entries.entries()) {
      const meaning = meanings[at];
      if (value === '' || value === null) continue;
      if (meaning) Object.assign(given, this.fieldOf(place, meaning, value, given));
      else this.unused.add(heading.slice(0, 100) || `column ${at + 1}`);
    }
    if (given.input === '' && !given.vars) throw unreadable(`${place} has no input.`);
    this.checkTypes(place, given.vars ?? {});
    if (this.cases.push(given) > LIMITS.casesPerEvaluation)
      throw new ForgeError('TOO_LARGE', `It has more than the limit of ${LIMITS.casesPerEvaluation} cases.`);
  }

  private fieldOf(place: string, meaning: Meaning, value: Json, { vars }: Case): Partial<Case> {
    if (meaning === 'input' || meaning === 'expected') return { [meaning]: value };
    if (meaning === 'source') return { source: toText(value) };
    if (meaning === 'tools')
      return {
        tools: (Array.isArray(value) ? value.map(toText) : toText(value).split(/[,;\s]+/)).filter(Boolean),
      };
    if (meaning !== 'vars') return { vars: { ...vars, [meaning.slice('vars.'.length)]: value } };
    const all = typeof value === 'string' ? parseJsonText(value) : value;
    if (!isJsonObject(all)) throw unreadable(`${place} has "vars" that are not a JSON object.`);
    return { vars: { ...all, ...vars } };
  }
}

function requireWithinLimit(size: number): void {
  if (size > LIMITS.caseFileBytes)
    throw new ForgeError('TOO_LARGE', `It is larger than the limit of ${formatLimit(LIMITS.caseFileBytes)}.`);
}

function inFile(path: string, { columns }: CaseReader, error: unknown): unknown {
  return error instanceof ForgeError
    ? new ForgeError(error.code, `${path}: ${error.message}`, { field: 'caseFile', columns })
    : error;
}

/** CSV, JSON Lines or a JSON list, for an agent or workflow with these variables. */
export function readCaseFile(
  { path, text: given }: SourceFile,
  target: Pick<Runnable, 'variables'>,
  choices: ColumnChoices = {},
): CaseFile {
  const reader = new CaseReader(target.variables ?? {}, choices);
  try {
    requireWithinLimit(Buffer.byteLength(given));
    const text = withoutFence(given.replace(/^\uFEFF/, ''));
    if (/\.(jsonl?|ndjson)$/i.test(path) || /^\s*(\[\s*)?\{/.test(text)) reader.readJson(text);
    else reader.readCsv(text);
    return reader.finish();
  } catch (error) {
    throw inFile(path, reader, error);
  }
}

/** As `readCaseFile`, or a workbook, whose text is its bytes as base64. */
export async function importCases(
  file: SourceFile,
  target: Pick<Runnable, 'variables'>,
  choices: ColumnChoices = {},
): Promise<CaseFile> {
  if (!isWorkbookName(file.path)) return readCaseFile(file, target, choices);
  const reader = new CaseReader(target.variables ?? {}, choices);
  try {
    const bytes = requireFile(file.text, LIMITS.caseFileBytes, 'It');
    reader.readSheets(
      readWorkbook(await OfficeFile.open(bytes, 'XLSX', LIMITS.caseFileBytes), WORKBOOK_CELLS),
    );
    return reader.finish();
  } catch (error) {
    throw inFile(file.path, reader, error);
  }
}

/** Reads a file for the editor, and saves nothing. */
export async function readCases(
  ctx: Context,
  input: { target: string; file: SourceFile; columns?: ColumnChoices | null },
): Promise<CaseFile> {
  requireRole(ctx.actor, 'builder');
  const target = await getDefinition(ctx, { name: input.target });
  return importCases(
    input.file,
    await latestOf<Runnable['kind']>(ctx.db.manager, target),
    input.columns ?? {},
  );
}
