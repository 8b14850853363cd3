import { render } from '../terminal/text';
import { Progress } from './progress';
import type { LoggedEventFragment, WaitFragment } from './runs.generated';

function watch() {
  const screen = { text: '' };
  const progress = new Progress((text) => (screen.text += render(text, false)));
  const show = (...events: Partial<LoggedEventFragment>[]) =>
    events.forEach((event) => progress.show({ visit: 1, item: null, ...event } as LoggedEventFragment));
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
    event: null,
  };
  for (const waits of [[wait], [wait], [], [wait]]) progress.showWaits('r1', waits, []);
  expect(screen.text).toBe('  No worker.\n  No worker.\n');
});

it('says how to send an event and fill in a form, and what arrives and is saved', () => {
  const { screen, progress, show } = watch();
  const wait = { kind: 'event', message: 'Waiting for the event paid.', event: 'paid' } as WaitFragment;
  const form = { required: ['limit', 'terms'], properties: { limit: {}, terms: {}, note: {} } };
  const approval = { id: 'a1', summary: 'Credit?', audience: 'admins', deadline: null };
  progress.showWaits('r1', [wait], [{ ...approval, form, formValues: { terms: 'net30' } }]);
  show({ type: 'event', name: 'paid' }, { type: 'file', name: 'a.svg', item: 0 });
  expect(screen.text.split('\n')).toEqual(
    expect.arrayContaining([
      '  Send it:  forge runs signal r1 paid [--data JSON]',
      '  Approve:  forge approvals approve a1 --set limit=VALUE',
      '  the event paid arrived',
      '  item 1: saved the file a.svg',
    ]),
  );
});
