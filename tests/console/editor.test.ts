import { gate, useWorld } from '../support/world';
import { confirm, dialog, link, pickFromMenu, stored, tabsOf } from './actions';
import { editsBlocks } from './blocks';
import { button, expectAccessible, group, see, useBrowser } from './browser';
import {
  addStep,
  choose,
  EVERY_KIND,
  field,
  GENERATED,
  open,
  pick,
  refund,
  save,
  step,
  STEPS,
} from './editing';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

it('generates an agent through a reload and a repair, and saves nothing until Publish', async () => {
  const finished = gate();
  async function* chunks() {
    yield GENERATED.slice(0, 60);
    await finished;
    yield GENERATED.slice(60);
  }
  const s = await world.scene({
    tools: { refund },
    model: ({ prompt }) =>
      prompt.includes('has problems') ? { chunks: chunks() } : GENERATED.replace('billing/', 'bank/'),
  });
  const page = await tabIn(s);
  await page.goto('/new/agent');
  await field(page, 'What should it do?').fill('Handle refund requests, and ask me before replying.');
  await field(page, 'Model that drafts it').selectOption('small');
  await expectAccessible(page);
  await button(page, 'Create my agent').click();

  await see(page, 'Repairing what the check found');
  await page.reload();
  await see(group(page, 'The draft so far'), 'name: refund-desk');
  await expectAccessible(page);
  finished.open();
  await see(group(page, 'Instructions'), '<script>alert(1)</script>');
  await see(group(page, 'Steps'), 'Write to the customer');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Review my agent' }).click();
  await field(page, 'Instructions').fill('Be fair.');
  await page.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('link').click();
  await button(page, 'Keep editing').click();
  await expect(stored(s, 'refund-desk')).rejects.toThrow(/refund-desk/);
  expect(await save(page, s, 'refund-desk')).toMatchObject({
    instructions: 'Be fair.',
    tools: ['billing/refund'],
    steps: [{ id: 'triage' }, { id: 'reply', approval: true }],
  });
});

it('builds an agent with forms alone', async () => {
  const s = await world.scene({ tools: { refund }, modelFields: { toolCalling: false } });
  await s.secret('CRM_TOKEN', 'a-token');
  const page = await tabIn(s);
  await page.goto('/new/agent');
  await page.getByRole('link', { name: 'Skip and create manually' }).click();
  await field(page, 'Name').fill('New');
  await expectAccessible(page);

  await button(page, 'Next: Model').click();
  await field(page, 'Model').selectOption('small');
  await see(page, 'This model cannot call tools');
  await button(page, 'Next: Workflow').click();

  await addStep(page, 'Prompt');
  await page.keyboard.type('Triage');
  await field(page, 'Prompt').fill('Judge order ');
  await pick(step(page, 1), 'Insert variable', 'New variable…');
  await field(page.getByRole('dialog'), 'Name').fill('order');
  await button(page, 'Add').click();
  await button(page, 'JSON Schema').click();
  await field(page, 'Name of field 1').fill('amount');
  await page.keyboard.press('Enter');
  await field(page, 'Type of amount').selectOption('Number');
  await button(page, 'Edit as JSON').click();
  await field(page, 'The schema').press('Control+End');
  await page.keyboard.type(',');
  await button(page, 'Next: Triggers').click();
  await button(page, 'Publish').click();
  await see(step(page, 1), 'This is not valid JSON');
  await field(page, 'The schema').press('Control+End');
  await page.keyboard.press('Backspace');
  await pick(step(page, 1), 'Flow control', 'Insert stop condition');
  await field(page, 'Condition').fill('nothing is owed');
  await pick(step(page, 1), 'Memory', 'Write to memory');
  await field(page, 'What to save').fill('the verdict');
  await see(step(page, 1), 'Writes memory');
  await button(page, 'Attachments').click();
  await button(page, 'Add attachment').click();
  await pick(step(page, 1), 'Insert variable in Attachment 2', 'order');
  await expectAccessible(page);

  await addStep(page, 'HTTP request');
  await field(page, 'Address').fill('https://crm.example/notes');
  await button(page, 'Add header').click();
  await page.keyboard.type('Authorization\n');
  await button(page, 'Use a secret for Authorization').click();
  await choose(field(page, 'Secret of Authorization'), 'CRM_TOKEN');
  await pick(step(page, 2), 'Flow control', 'Retry on failure');
  await pick(step(page, 2), 'Flow control', 'On error, go to a step');
  expect(await group(page, 'On error').getByRole('combobox').inputValue()).toBe('');
  await button(page, 'Remove On error').click();

  await addStep(page, 'Tool', 2);
  await button(page, 'Publish').click();
  await see(step(page, 2), 'Cannot be empty');
  await choose(field(page, 'Tool'), 'files/save');
  await field(step(page, 2), 'content').fill('Meant for another tool');
  await choose(field(page, 'Tool'), 'billing/refund');
  await pick(step(page, 2), 'Insert variable in order', 'order');
  await page.keyboard.type('-1');
  await pick(step(page, 2), 'Insert variable in amount', 'amount');
  await field(page, 'speed').selectOption('instant');
  await page.getByRole('switch', { name: 'Request human input' }).check();
  await choose(field(page, 'Approvers'), 'Admins and above');
  await page.keyboard.press('Escape');
  await field(page, 'If rejected').selectOption({ label: 'Step 3 · http' });
  await button(page, 'Ask for values with a form').click();
  await expectAccessible(page);

  await button(page, 'Next: Triggers').click();
  await see(group(page, 'Command line'), "forge run new --var 'order=…'");
  const form = { type: 'object', properties: { answer: { type: 'string' } }, required: ['answer'] };
  expect(await save(page, s, 'new')).toEqual({
    kind: 'agent',
    name: 'new',
    title: 'New',
    model: 'small',
    variables: { order: {} },
    steps: [
      {
        id: 'triage',
        description: 'Triage',
        prompt: 'Judge order {{order}}',
        attachments: ['{{run.files}}', '{{order}}'],
        schema: { type: 'object', properties: { amount: { type: 'number' } }, required: ['amount'] },
        stop: { when: 'nothing is owed' },
        memory: { write: 'the verdict' },
      },
      {
        id: 'tool',
        tool: 'billing/refund',
        args: { order: '{{order}}-1', amount: '{{steps.triage.amount}}', speed: 'instant' },
        approval: { approvers: ['admin'], onReject: 'http', form },
      },
      {
        id: 'http',
        http: { url: 'https://crm.example/notes', headers: { Authorization: { secret: 'CRM_TOKEN' } } },
        retry: { attempts: 3 },
      },
    ],
  });
});

it('writes code, an expression and a computed wait with completion, and tries a step on the values of a run', async () => {
  const s = await world.scene();
  await s.define([{ steps: [{ id: 'ids', set: { all: '[]' } }] }]);
  const page = await tabIn(s);
  await page.goto('/workflows/main/edit?step=workflow');
  await open(page, 1);
  const expression = step(page, 1).getByPlaceholder('An expression');
  await expression.fill('[3, 1, 2]');
  await expression.pressSequentially('.so');
  await see(page.getByRole('listbox', { name: 'Completions' }), 'The list in ascending order');
  await expectAccessible(page);
  await expression.press('Enter');

  await addStep(page, 'Code');
  const code = field(step(page, 2), 'Code');
  await code.fill('console.log("sorted");\nreturn steps.idz;');
  await see(step(page, 2), 'Line 2 of the code: there is no step "idz"');
  await expectAccessible(page);
  await code.fill('console.log("sorted");\nreturn ');
  await code.press('Control+End');
  await code.pressSequentially('steps.ids.a');
  await page.getByRole('option', { name: 'steps.ids.all' }).click();

  await addStep(page, 'Wait');
  await field(step(page, 3), 'Wait for').selectOption('A length of time from a variable');
  await field(step(page, 3), 'How long').fill('{{previous.0}}ms');
  await expectAccessible(page);
  expect((await save(page, s)).steps).toMatchObject([
    { set: { all: '[3, 1, 2].sort()' } },
    { code: 'console.log("sorted");\nreturn steps.ids.all' },
    { wait: '{{previous.0}}ms' },
  ]);

  const run = await s.ended(await s.start());
  await page.goto(`/runs/${run.id}?visit=2`);
  await see(group(page, 'Log'), 'sorted');

  await page.goto('/workflows/main/edit?step=workflow');
  await addStep(page, 'HTTP request');
  await field(step(page, 4), 'Method').selectOption('DELETE');
  await field(step(page, 4), 'Address').fill('https://shop.example/orders/{{steps.ids.all.2}}');
  await field(step(page, 4), 'Also count as success').pressSequentially('404,');
  await expectAccessible(page);
  await button(step(page, 4), 'Try this step').click();
  await button(dialog(page), 'Try').click();
  await see(dialog(page), 'Not really made');
  await see(group(dialog(page), 'Request'), 'https://shop.example/orders/3');
  await expectAccessible(page);
});

it('gives a new agent a schedule without leaving the wizard', async () => {
  const s = await world.scene();
  const page = await tabIn(s);
  await page.goto('/new/agent?step=general');
  await field(page, 'Name').fill('Digest');
  await button(page, 'Next: Model').click();
  await field(page, 'Model').selectOption('small');
  await page.getByRole('navigation', { name: 'Wizard' }).getByText('Triggers').click();
  await button(page, 'Publish and add a schedule or webhook').click();
  await button(page, 'New schedule').click();
  await dialog(page).getByLabel('Name', { exact: true }).fill('daily');
  await confirm(page, 'Create');
  expect((await stored(s, 'daily', 'schedule')).document).toMatchObject({ target: 'digest' });
});

it('says that runs over the limit wait, and that an agent on MCP has no default model', async () => {
  const s = await world.scene();
  await s.define([{ kind: 'agent', connection: 'mcp', model: undefined }]);
  const page = await tabIn(s);
  await page.goto('/agents/main/edit');
  const queue = page.getByRole('region', { name: 'Queue' });
  await see(queue, 'wait for their turn');
  await field(queue, 'Runs at once').fill('2');
  await button(page, 'Next: Model').click();
  expect(await field(page, 'Model').locator('option:checked').innerText()).toBe('None: it answers no chat');
  expect((await save(page, s)).limits).toEqual({ concurrency: 2 });
});

it('keeps references and gotos on their steps through a drag, the keyboard, a rename and a deletion', async () => {
  const s = await world.scene();
  await s.define([{ steps: STEPS }]);
  const page = await tabIn(s);
  const notice = page.getByRole('status', { name: 'Last change' });
  await page.goto('/workflows/main/edit?step=workflow');
  await see(step(page, 3), 'Go to → 2');

  await button(page, 'Move step 4').hover();
  await page.mouse.down();
  const { x, y, height } = (await step(page, 2).boundingBox())!;
  await page.mouse.move(x + 20, y + height / 2, { steps: 8 });
  await see(page, 'At position 2 of 4');
  await page.mouse.up();
  await see(step(page, 4), 'Go to → 3');
  await see(step(page, 4), 'Is [step 3] polite?');
  await see(notice, 'Step 3 reads the previous step’s output, which is now step 2.');
  await expectAccessible(page);

  await button(page, 'Move step 2').press('Space');
  await see(page, 'At position 2 of 4');
  await page.keyboard.press('ArrowUp');
  await see(page, 'At position 1 of 4');
  await page.keyboard.press('Space');
  await see(step(page, 1), 'Cool off');

  await open(page, 3);
  await pick(step(page, 3), 'More for step 3', 'Change its id…');
  await field(page, 'Id').fill('letter');
  await button(page, 'Change').click();
  await open(page, 4);
  await see(step(page, 4), 'Reads');
  expect(await field(page, 'Prompt').inputValue()).toBe('Is {{steps.letter}} polite?');

  await button(page, 'Delete step 3').click();
  await see(page.getByRole('dialog'), 'Step 4 · Check its tone reads it (Prompt)');
  await see(page.getByRole('dialog'), 'Step 4 · Check its tone jumps to it (Go to)');
  await button(page, 'Delete').click();
  await see(step(page, 3), 'There is no step "letter"');
  await button(notice, 'Undo').click();

  const [triage, draft, check, pause] = STEPS;
  expect((await save(page, s)).steps).toEqual([
    pause,
    triage,
    { ...draft, id: 'letter' },
    { ...check, prompt: 'Is {{steps.letter}} polite?', goto: [{ ...check!.goto![0], to: 'letter' }] },
  ]);
});

it('shows one edit as forms, a canvas and YAML, and loses no field on the way', async () => {
  const s = await world.scene({ tools: { refund } });
  await s.define([
    { name: 'third', steps: [{ id: 'a', wait: '1s' }] },
    { name: 'other', variables: { who: {} }, steps: [{ id: 'a', wait: '1s' }] },
    { variables: { rows: { default: null } }, limits: { spendUsd: 0.05 }, steps: EVERY_KIND },
  ]);
  const before = (await stored(s)).document;
  const page = await tabIn(s);
  const view = (name: string) => page.getByRole('radiogroup', { name: 'View' }).getByText(name).click();
  await page.goto('/workflows/main/edit?step=workflow');
  for (const number of [1, 2, 3, 4, 5, 6, 7]) await open(page, number);
  expect(await page.getByText('Unsaved').count()).toBe(0);
  await open(page, 6);
  await choose(field(page, 'Run'), 'third');
  await see(group(page, 'Its variables'), 'It takes none.');
  await choose(field(page, 'Run'), 'other');

  await view('Canvas');
  await page.locator('.react-flow').getByRole('button', { name: /ask/ }).first().click();
  await field(step(page, 1), 'Prompt').fill('Count again');
  await expectAccessible(page);

  await view('YAML');
  await see(field(page, 'YAML'), 'prompt: Count again');
  await field(page, 'YAML').press('Control+Home');
  await page.keyboard.insertText('titel: Counter\n');
  await see(page, /Line 1: unknown field "titel".*title/);
  expect(await page.locator('.cm-lintRange-error').allInnerTexts()).toContainEqual(
    expect.stringContaining('titel'),
  );
  await view('Form');
  await see(page, 'The other views cannot show this YAML yet');
  await expectAccessible(page);
  await field(page, 'YAML').press('Control+Home');
  await page.keyboard.press('Shift+End');
  await page.keyboard.insertText('title: Counter');
  await page.getByRole('navigation', { name: 'Wizard' }).getByText('General').click();
  expect(await field(page, 'Name').inputValue()).toBe('Counter');

  expect(await save(page, s)).toEqual({
    ...before,
    title: 'Counter',
    steps: before.steps.with(0, { ...before.steps[0], prompt: 'Count again' }),
  });
});

it('warns of text that YAML would cut, keeps a long number, and takes a secret as an address', async () => {
  const s = await world.scene();
  await s.secret('HOOK', 'https://chat.example/hook', { hosts: ['chat.example'] });
  await s.define([{ steps: [{ id: 'post', http: 'https://chat.example' }] }]);
  const page = await tabIn(s);
  const view = (name: string) => page.getByRole('radiogroup', { name: 'View' }).getByText(name).click();
  await page.goto('/workflows/main/edit?step=workflow');
  await view('YAML');
  await field(page, 'YAML').press('Control+End');
  await page.keyboard.insertText('  - id: tell\n    prompt: Post it in #billing\n');
  await page.keyboard.insertText(
    '  - { id: pay, http: { url: "https://a.example", body: { id: 9007199254740993 } } }\n',
  );
  await see(page, /YAML takes "#billing" for a comment/);

  await view('Form');
  await open(page, 1);
  await step(page, 1)
    .getByRole('button', { name: /the URL/ })
    .click();
  await choose(field(page, 'Secret that holds the address'), 'HOOK');
  await expectAccessible(page);
  expect((await save(page, s)).steps[0].http.url).toEqual({ secret: 'HOOK' });
  const { definition } = await s.gql('{ definition(name: "main") { yaml } }');
  expect(definition.yaml).toContain('id: 9007199254740993\n');
});

it('merges with a newer version, publishes that from the review, and rolls back from the history', async () => {
  const s = await world.scene();
  const builder = await s.person('builder');
  const steps = (prompt: string, wait: string) => [{ ...STEPS[0], prompt }, STEPS[1], { ...STEPS[3], wait }];
  await s.define([{ steps: steps('The first prompt', '1h') }]);
  const first = (await stored(s)).document;
  const page = await tabIn(s);
  await page.goto('/workflows/main/edit?step=workflow&open=triage');
  await field(page, 'Prompt').fill('My prompt');
  await field(page, 'Description').fill('Judge');
  await pick(step(page, 1), 'More for step 1', 'Change its id…');
  await field(page, 'Id').fill('judge');
  await confirm(page, 'Change');
  await addStep(page, 'Wait', 2);
  await button(page, 'Keep reading step 1').click();

  await s.define([{ steps: steps('Their prompt', '3d') }], builder.key);
  await button(page, 'Publish').click();
  await see(group(page, 'Their changes'), 'wait: 3d');
  await see(page, `${builder.name} saved version 2`);
  await see(page, 'triage is now judge');
  expect(await button(page, 'Merge and save').isDisabled()).toBe(true);
  await page.getByRole('radiogroup', { name: 'Step 1 · Judge · Prompt' }).getByLabel('Keep mine').check();
  await expectAccessible(page);
  await button(page, 'Merge and save').click();
  // It now holds a builder's edit, so it goes to the review.
  await see(group(page, 'Changes').getByRole('insertion'), 'wait: 3d');
  await button(page, 'Publish and trust').click();
  await confirm(page, 'Publish');
  expect((await stored(s)).document.steps).toMatchObject([
    { id: 'judge', prompt: 'My prompt' },
    { id: 'wait' },
    { prompt: 'Write a reply from {{steps.judge}}' },
    { wait: '3d' },
  ]);

  await pickFromMenu(page, 'Version history');
  await page.getByRole('link', { name: /^Version 1/ }).click();
  await button(page, 'Roll back to this').click();
  await see(group(page, 'What rolling back changes').getByRole('insertion'), 'The first prompt');
  await expectAccessible(page);
  await confirm(page, 'Roll back');
  await see(page, 'rolled back to version 1');
  expect(await stored(s)).toEqual({ document: first, version: 4, trusted: true, trustedVersion: 4 });

  await page.getByRole('link', { name: /^Version 2/ }).click();
  await button(page.getByRole('region', { name: 'Version 2' }), 'Restore as a draft').click();
  await see(group(page, 'What restoring changes').getByRole('insertion'), 'Their prompt');
  await confirm(page, 'Restore');
  await page.getByRole('region', { name: 'Version 5' }).getByRole('link', { name: 'Review' }).waitFor();
  await expectAccessible(page);
  expect(await stored(s)).toMatchObject({ version: 4, trusted: true });
});

it("drafts a builder's edit, tries it, brings it up to date, and has an admin publish it from the Inbox", async () => {
  const s = await world.scene();
  const cases = [{ input: 'Hi', expected: 'Live' }];
  const steps = [{ id: 'say', set: { text: "'Live'" } }];
  const schedule = { kind: 'schedule', name: 'yearly', target: 'main', cron: '0 3 1 1 *' };
  await s.define([{ steps }, schedule, { kind: 'evaluation', name: 'checks', target: 'main', cases }]);
  const page = await tabIn(s, await s.person('builder'));
  await page.goto('/workflows/main/edit');
  await see(page, 'What you save will be untrusted. Runs keep version 1');
  await field(page, 'Name').fill('Refunds');
  await button(page, 'Save draft').click();
  await see(page, /^Draft v2$/);
  await see(page, /^Live v1$/);
  await expectAccessible(page);
  await button(page, 'Run the draft').click();
  await button(dialog(page), 'Run').click();
  await see(page, /^Draft$/);

  await s.define([{ steps, title: 'Hotfix', description: 'Mended' }]);
  await page.goto('/workflows/main');
  await see(page, 'The draft lacks the changes of version 3');
  await expectAccessible(page);
  await link(page, 'Review the draft').click();
  await button(page, 'Update the draft').click();
  await page.getByRole('radiogroup', { name: 'title' }).getByLabel("Keep the draft's").check();
  await expectAccessible(page);
  await confirm(page, 'Update the draft');
  await see(page, 'Review version 4');
  await button(page, 'Evaluate').click();
  await link(page, '1 of 1, v4').waitFor();
  await link(page, 'yearly').waitFor();
  await button(page, 'Ask an admin').click();
  await field(page, 'Note').fill('A better name');
  await confirm(page, 'Ask');
  await see(page, 'asked the admins to publish and trust version 4');
  await expectAccessible(page);

  const admin = await tabIn(s);
  await admin.goto('/inbox');
  await link(admin, /asks to publish and trust workflow\/main/).click();
  await see(group(admin, 'Changes to main').getByRole('insertion'), 'title: Refunds');
  await expectAccessible(admin);
  await button(admin, 'Approve').click();
  await see(page, 'Version 4 is live and trusted.');
  expect(await stored(s)).toMatchObject({
    trustedVersion: 4,
    document: { title: 'Refunds', description: 'Mended' },
  });
});

it("keeps a builder's edit untrusted through an admin's Save as new", async () => {
  const s = await world.scene();
  await s.define([{ steps: STEPS }], (await s.person('builder')).key);
  const admin = await tabIn(s);
  await admin.goto('/workflows/main/edit');
  await field(admin, 'Name').fill('Refunds');
  await s.gql('mutation { deleteDefinition(kind: workflow, name: "main") }');
  await button(admin, 'Publish').click();
  await see(dialog(admin), 'It stays untrusted');
  expect((await save(admin, s, 'main', 'Save as new')).title).toBe('Refunds');
  expect(await stored(s)).toMatchObject({ version: 1, trusted: false });
});

describe('blocks', () => editsBlocks(world, tabIn));
