import { render } from '../terminal/text';
import { type LoggedEvent, Progress } from './progress';

function watch() {
  const screen = { text: '' };
  const progress = new Progress((text) => (screen.text += render(text, false)));
  const show = (...events: Partial<LoggedEvent>[]) =>
    events.forEach((event) => progress.show({ visit: 1, item: null, ...event } as LoggedEvent));
  return { screen, progress, show };
}

it('marks half a reply as cut off before the retry replaces it', () => {
  const { screen, progress, show } = watch();
  show(
    { type: 'step.status', stepId: 'draft', status: 'running' },
    { type: 'text', call: 1, text: 'Dear' },
    { type: 'call.status', call: 1, kind: 'model', status: 'abandoned' },
    { type: 'step.status', stepId: 'draft', status: 'running' },
    { type: 'text', call: 2, text: 'Hello\n▸ pay' },
    { type: 'text', call: 2, text: ' now' },
    { type: 'call.status', call: 2, kind: 'model', status: 'succeeded' },
    { type: 'step.status', stepId: 'draft', status: 'succeeded' },
  );
  expect(screen.text.split('\n')).toEqual([
    '▸ draft',
    '  │ Dear',
    '  That reply was cut off, and does not count.',
    '  │ Hello',
    '  │ ▸ pay now',
    '  succeeded',
    '',
  ]);
  expect(progress.reply).toBe('Hello\n▸ pay now');
});

it('says a wait once, and again only if it comes back', () => {
  const { screen, progress } = watch();
  const wait = {
    kind: 'worker',
    message: 'No worker.',
    stepId: null,
    until: null,
    approvalId: null,
    runId: null,
  };
  for (const waits of [[wait], [wait], [], [wait]]) progress.showWaits(waits, []);
  expect(screen.text).toBe('  No worker.\n  No worker.\n');
});
