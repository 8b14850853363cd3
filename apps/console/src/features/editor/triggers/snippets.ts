import { type Json, type Runnable, toText, variableType } from '@forge/domain';

const SAMPLES = { string: '…', number: 1, boolean: true, json: [] };

function quoted(word: string): string {
  return /^[\w=./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A stand-in for each variable that has no default. */
function sampleVariables({ variables = {} }: Runnable): [string, Json][] {
  return Object.entries(variables)
    .filter(([, variable]) => variable.default === undefined)
    .map(([name, variable]) => [name, SAMPLES[variableType(variable) ?? 'string']]);
}

export function commandFor(draft: Runnable): string {
  const variables = sampleVariables(draft).flatMap(([name, value]) => ['--var', `${name}=${toText(value)}`]);
  return ['forge', 'run', draft.name, ...variables, '--input', '…', '--wait'].map(quoted).join(' ');
}

export function requestFor(draft: Runnable, origin: string): string {
  const body = {
    query:
      'mutation ($name: String!, $vars: JSON, $input: JSON) { startRun(name: $name, vars: $vars, input: $input) { id url } }',
    variables: { name: draft.name, vars: Object.fromEntries(sampleVariables(draft)), input: '…' },
  };
  return [
    `curl ${quoted(`${origin}/graphql`)}`,
    '-H "Authorization: Bearer $FORGE_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify(body))}`,
  ].join(' \\\n  ');
}

/** A webhook's delivery, with what the webhook does not supply itself. */
export function deliveryFor(target: Runnable, supplied: string[], url: string | undefined): string {
  const body = Object.fromEntries(sampleVariables(target).filter(([name]) => !supplied.includes(name)));
  const address = url ? quoted(url) : '"$WEBHOOK_URL"';
  return `curl ${address} -H 'Content-Type: application/json' -d ${quoted(JSON.stringify(body))}`;
}
