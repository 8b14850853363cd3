import { AGENT_TOOLS } from '@forge/domain';
import { z } from 'zod';
import { FORGE_TOOLS, toolsFor } from './catalogue';

it('marks for agents exactly the tools that a definition may name', () => {
  expect(
    toolsFor('agent')
      .map(([name]) => name)
      .sort(),
  ).toEqual([...AGENT_TOOLS].sort());
});

it.each(Object.entries(FORGE_TOOLS))(
  '%s takes an object, and refuses a field that it does not know',
  (_, { args }) => {
    expect(z.toJSONSchema(args, { io: 'input' })).toMatchObject({
      type: 'object',
      additionalProperties: false,
    });
  },
);
