import type { ModelScript } from '../support/model-server';
import type { Reader } from './reader';

/** Passes `forge models test`, and knows the time for a return only if it is shown the shop's policy. */
export const shopModel: ModelScript = ({ prompt, system, tools, toolResults }) => {
  if (prompt.startsWith('Count from')) return { chunks: ['1 2 3 4 5 ', '6 7 8 9 10'] };
  if (prompt.includes('sum of 2 and 3')) return '{"sum": 5}';
  if (tools.includes('weather_now'))
    return toolResults.length > 0
      ? 'Snow.'
      : { toolCalls: [{ name: 'weather_now', args: { city: 'Oslo' } }] };
  const days = /within (\d+ days) of its delivery/.exec(system + prompt)?.[1];
  const text = days
    ? `You have ${days} from delivery to return your kettle, as long as it is unused and in its box. We pay for the return label [policy.md #1].`
    : 'I do not know.';
  return { text, usage: { input: 412, output: 38 } };
};

/** Does what the first guide has its reader do in the console, whose form has tests of its own. */
export async function connectModel(reader: Reader, url: string, model: object): Promise<void> {
  const definitions = [
    { kind: 'provider', name: 'local', api: 'chat', url },
    { kind: 'model', name: 'main', provider: 'local', ...model },
  ];
  await reader.type(`forge apply - <<'END'\n${JSON.stringify(definitions)}\nEND\nforge models default main`);
}
