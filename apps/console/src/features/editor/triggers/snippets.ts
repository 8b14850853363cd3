import {
  declaresConfig,
  type DefinitionOf,
  type Json,
  type JsonObject,
  type Runnable,
  sampleDelivery,
  toText,
  variableType,
} from '@forge/domain';

const SAMPLES = { string: '…', number: 1, boolean: true, json: [], file: 'FILE' };

function quoted(word: string): string {
  return /^[\w=./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A stand-in for each variable that has no default. */
function sampleVariables({ variables = {} }: Runnable): [string, Json][] {
  return Object.entries(variables)
    .filter(([, variable]) => variable.default === undefined)
    .map(([name, variable]) => [name, SAMPLES[variableType(variable) ?? 'string']]);
}

export function commandFor(edited: Runnable): string {
  const variables = sampleVariables(edited).flatMap(([name, value]) => [
    edited.variables?.[name]?.type === 'file' ? '--file' : '--var',
    `${name}=${toText(value)}`,
  ]);
  return ['forge', 'run', edited.name, ...variables, '--input', '…', '--wait'].map(quoted).join(' ');
}

export function requestFor(edited: Runnable, origin: string): string {
  const body = {
    query:
      'mutation ($name: String!, $vars: JSON, $input: JSON) { startRun(name: $name, vars: $vars, input: $input) { id url } }',
    variables: { name: edited.name, vars: Object.fromEntries(sampleVariables(edited)), input: '…' },
  };
  return curl(`${origin}/graphql`, body);
}

function chatFor(edited: Runnable): { body: object; vars: object | undefined } {
  const variables = sampleVariables(edited);
  const body = { model: edited.name, messages: [{ role: 'user', content: '…' }] };
  return { body, vars: variables.length > 0 ? { vars: Object.fromEntries(variables) } : undefined };
}

export function completionFor(edited: Runnable, origin: string): string {
  const { body, vars } = chatFor(edited);
  return curl(`${origin}/v1/chat/completions`, { ...body, ...vars });
}

export function clientCallFor(edited: Runnable, origin: string): string {
  const { body, vars } = chatFor(edited);
  const fields = Object.entries({ ...body, ...vars }).map(
    ([name, value]) => `  ${name}: ${JSON.stringify(value)},`,
  );
  return [
    "import OpenAI from 'openai';\n",
    `const forge = new OpenAI({ baseURL: '${origin}/v1', apiKey: process.env.FORGE_API_KEY });`,
    'const reply = await forge.chat.completions.create({',
    ...fields,
    '});',
    'console.log(reply.choices[0].message.content);',
  ].join('\n');
}

function curl(url: string, body: object): string {
  return [
    `curl ${quoted(url)}`,
    '-H "Authorization: Bearer $FORGE_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify(body))}`,
  ].join(' \\\n  ');
}

/** A webhook's delivery, with the variables that it lacks. `passes` is false if its filter would drop it. */
export function deliveryFor(
  target: Runnable,
  webhook: Pick<DefinitionOf<'webhook'>, 'vars' | 'message' | 'filter'>,
  url: string | undefined,
  configs: JsonObject,
): { line: string; passes: boolean } {
  const { vars = {} } = webhook;
  const needed = sampleVariables(target).filter(([name]) => !Object.hasOwn(vars, name));
  const declared = Object.entries(target.variables ?? {}).map(
    ([name, { default: value = null }]) => [name, value] as const,
  );
  const {
    body,
    headers = {},
    passes,
  } = sampleDelivery(
    webhook,
    Object.fromEntries(needed),
    {
      ...Object.fromEntries(declared),
      ...vars,
    },
    declaresConfig(target) ? undefined : configs,
  );
  const address = url ? quoted(url) : '"$WEBHOOK_URL"';
  const sent = Object.entries({ 'Content-Type': 'application/json', ...headers }).map(
    ([name, value]) => `-H ${quoted(`${name}: ${toText(value)}`)}`,
  );
  return {
    line: `curl ${address} ${sent.join(' ')} -d ${quoted(JSON.stringify(body))}`,
    passes,
  };
}
