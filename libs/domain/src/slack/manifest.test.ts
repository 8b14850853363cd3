import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { slackManifest } from './manifest';

it('is the one in the manual', () => {
  const page = readFileSync(join(__dirname, '../../../../docs/reference/slack.md'), 'utf8');
  expect(JSON.parse(/```json([^`]+)```/.exec(page)![1]!)).toEqual(slackManifest('https://forge.example.com'));
});
