import { validateDefinitions } from './index';
import { AGENT_EXAMPLE } from './guide';

it('shows the model an example that is valid', () => {
  const { definitions, problems } = validateDefinitions([{ path: 'example.yaml', text: AGENT_EXAMPLE }]);
  expect([definitions.length, problems]).toEqual([1, []]);
});
