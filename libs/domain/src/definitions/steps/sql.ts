import { z } from 'zod';
import { LIMITS } from '../../limits';
import { certainFault, inOneLine, looksLikeRead } from '../../sql';
import { objectOf, stringOf } from '../../values/json';
import { secretRefsIn } from '../../values/secret-refs';
import { placeholdersOf } from '../../values/template';
import { json, name } from '../fields';
import { type Unchecked, errorIf, type Part, sourceOfKind, templates, under } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';

const statement = z.strictObject({
  database: name.describe("The database's name"),
  query: z
    .string()
    .min(1)
    .max(LIMITS.sqlChars)
    .describe('One statement, with `$1`, `$2`… for its values, in MySQL too. It is never a template'),
  params: z
    .array(json)
    .max(LIMITS.sqlParams)
    .optional()
    .describe(
      'The values, as a list of templates. They travel apart from the query, and are never read as SQL',
    ),
  writes: z
    .literal(true)
    .optional()
    .describe('For a `SELECT` that calls a function which writes. Any other `SELECT` may only read'),
});
type SqlSource = z.infer<typeof statement>;

export const NEVER_FILLED =
  'a query is never filled in: write $1 for the value, and put the placeholder in "params"';

export function meansToWrite({ query, writes }: Unchecked<SqlSource>): boolean {
  return writes ?? (query !== undefined && !looksLikeRead(query));
}

function queryFault({ query, ...rest }: Unchecked<SqlSource>): string | undefined {
  if (!query) return undefined;
  // An array of arrays in Postgres, such as '{{1},{2}}', is no placeholder.
  if (placeholdersOf(query).some((each) => /[a-z]/i.test(each))) return NEVER_FILLED;
  return 'params' in rest && !rest.params ? undefined : certainFault(query, rest.params?.length ?? 0);
}

function statementParts(source: Unchecked<SqlSource>): Part[] {
  const fault = queryFault(source);
  return [
    ...sourceOfKind(['database'], 'database', source.database, !fault && meansToWrite(source)),
    ...errorIf(fault, ['query'], fault ?? ''),
    ...templates(['params'], source.params),
    ...secretRefsIn(source.params, ['params']).flatMap(({ path }) =>
      errorIf(true, path, 'a secret cannot be the value of a statement'),
    ),
  ];
}

export const sql = defineStep({
  schema: z.strictObject({
    ...heading,
    sql: statement.describe('Sends [a statement](databases.md#the-sql-step). The output is `{rows, count}`'),
    ...common,
  }),
  parts: (step) => under(['sql'], statementParts(step.sql ?? {})),
  sends: true,
  summary: ({ sql }) => `${stringOf(objectOf(sql).database)}: ${inOneLine(stringOf(objectOf(sql).query))}`,
  guide:
    '`sql`: `database`, `query` and `params`. The query is one statement and never holds a placeholder: it has $1, $2… for the values in the list `params`. The output is `{rows, count}`.',
  target: (step) => step.sql.database,
  outputFields: () => ['rows', 'count', 'insertId'],
});
