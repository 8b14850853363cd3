import { type JsonObject, messageOf } from '@forge/domain';
import { dsvFormat } from 'd3-dsv';
import * as vega from 'vega';
import { expressionInterpreter } from 'vega-interpreter';
import { compile, type Config, type TopLevelSpec } from 'vega-lite';
import { checkDrawing, checkFields, checkSpec } from './chart-checks';
import { serve } from './protocol';
import { textWidth } from './text-width';

const MAX_WARNINGS = 10;
/** XML has no way to write these, and a browser shows nothing of a file that holds one. */
const NOT_XML = /[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu;

const DEFAULTS: Config = {
  font: 'Helvetica, Arial, "Liberation Sans", sans-serif',
  padding: 12,
  view: { continuousWidth: 480, continuousHeight: 300, step: 32 },
};

const refuse = (): Promise<never> => Promise.reject(new Error('A chart loads nothing.'));
const loader: vega.Loader = { load: refuse, sanitize: refuse, http: refuse, file: refuse };

/** Vega's types leave these out. */
const { textMetrics, formats } = vega as unknown as {
  textMetrics: { width: typeof textWidth };
  formats: (name: string, read: (text: string, format: { delimiter?: string }) => object[]) => void;
};
textMetrics.width = textWidth;

// Vega's own readers of inline CSV generate code from its heading.
for (const [name, usual] of Object.entries({ csv: ',', tsv: '\t', dsv: ',' })) {
  formats(name, (text, { delimiter = usual }) => {
    const [heading = [], ...rows] = dsvFormat(delimiter).parseRows(text.replace(/^\ufeff/, ''));
    return rows.map((row) => Object.fromEntries(heading.map((column, index) => [column, row[index] ?? ''])));
  });
}

/** Expressions stay syntax trees, which the interpreter walks, so that no code is made of the spec. */
function translate(spec: JsonObject, logger: vega.LoggerInterface): [vega.Spec, vega.Runtime] {
  try {
    const compiled = compile(structuredClone(spec) as unknown as TopLevelSpec, { config: DEFAULTS, logger });
    return [compiled.spec, vega.parse(compiled.spec, undefined, { ast: true })];
  } catch (error) {
    throw new Error(`An expression or a setting is not valid: ${messageOf(error)}`, { cause: error });
  }
}

function columnsOf(view: vega.View, { data = [] }: vega.Spec): Set<string> {
  const columns = new Set<string>();
  for (const { name } of data)
    for (const row of view.data(name) as object[]) for (const column in row) columns.add(column);
  return columns;
}

serve<'chart'>(async (spec) => {
  checkSpec(spec);
  const warnings = new Set<string>();
  const errors: string[] = [];
  // Vega logs an error in its dataflow, and then draws what it has.
  const logger = vega.logger(vega.Warn, undefined, (_method, level, parts) => {
    const message = [...parts].map(messageOf).join(' ');
    if (level === 'ERROR') errors.push(message);
    // A width of "container" listens to a window, and does as well without one.
    else if (!message.includes('event source')) warnings.add(message);
  });

  const [compiled, runtime] = translate(spec, logger);
  const view = new vega.View(runtime, { renderer: 'none', loader, logger, expr: expressionInterpreter });
  const svg = await view.toSVG();
  if (errors[0]) throw new Error(`A transform or an expression failed on the rows: ${errors[0]}`);
  checkDrawing(svg);
  return {
    svg: svg.replace(NOT_XML, ''),
    warnings: [...checkFields(spec, columnsOf(view, compiled)), ...warnings].slice(0, MAX_WARNINGS),
  };
});
