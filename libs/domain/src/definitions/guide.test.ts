import { validateDefinitions } from '@forge/domain';
import { EXAMPLE } from './guide';

it('shows the model an example that is valid', () => {
  const { definitions, problems } = validateDefinitions([{ path: 'example.yaml', text: EXAMPLE }]);
  expect([definitions.length, problems]).toEqual([1, []]);
});
