import { approximate, checkValue, isJsonObject, type Json, type JsonObject, messageOf } from '@forge/domain';
import { z } from 'zod';
import { convert } from '../converters/convert';
import { defineTool, ToolError } from './tool';

export const chartRender = defineTool({
  description:
    'Draws a Vega-Lite chart and saves it as an SVG file of this run, where people see it. The rows must be in the spec, as data.values: it loads nothing.',
  args: z.strictObject({
    spec: z
      .union([z.looseObject({}), z.string()], 'Give a Vega-Lite spec, as an object or as JSON text')
      .describe(
        'Such as {"title": "Sales", "data": {"values": [{"month": "May", "usd": 12}]}, "mark": "bar", "encoding": {"x": {"field": "month", "type": "nominal"}, "y": {"field": "usd", "type": "quantitative"}}}',
      ),
    name: z
      .string()
      .min(1)
      .max(1000)
      .optional()
      .describe('Such as sales.svg. It replaces a file of that name'),
  }),
  readOnly: false,
  async run({ spec, name }, _work, signal) {
    const reply = await convert(
      'chart',
      typeof spec === 'string' ? parseSpec(spec) : approximate(spec as JsonObject),
      signal,
    );
    if ('error' in reply) throw new ToolError(`The chart was not drawn. ${reply.error}`);
    const { svg, warnings } = reply.output;
    const file = {
      name: `${(name ?? 'chart').replace(/\.(svg|png|jpe?g)$/i, '')}.svg`,
      content: Buffer.from(svg),
      replaces: name !== undefined,
    };
    return { text: '', structured: { size: file.content.length, warnings }, files: [file] };
  },
});

function parseSpec(text: string): JsonObject {
  let spec: Json;
  try {
    // A prompt step's reply often comes in a code fence.
    spec = JSON.parse(text.trim().replace(/^```[\w-]*\n|\n```$/g, '')) as Json;
  } catch (error) {
    throw new ToolError(`The spec is not JSON: ${messageOf(error)}`);
  }
  if (!isJsonObject(spec)) throw new ToolError('The spec must be a JSON object.');
  checkValue(spec, 'The spec');
  return spec;
}
