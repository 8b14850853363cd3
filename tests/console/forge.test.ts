import type { Locator, Page } from 'playwright-core';
import {
  agent,
  call,
  embed,
  followPlan,
  FORGE_ENV,
  importOf,
  type Plan,
  planned,
  propose,
  schedule,
} from '../copilot/forge';
import { Library, scholar } from '../library/library';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { never, useWorld } from '../support/world';
import { dialog, goTo, link, pickFromMenu, row, say, tabsOf } from './actions';
import { button, expectAccessible, group, see, seeRunStatus, useBrowser } from './browser';

const world = useWorld({ console: true, env: FORGE_ENV });
const tabIn = tabsOf(world, useBrowser());
world.scripts.set(FORGE_ENV.FORGE_AI_MODEL, followPlan);

const article = (page: Page, name: string) => page.getByRole('article', { name, exact: true }).last();

async function open(s: Scene, options?: Parameters<typeof tabIn>[1]): Promise<Page> {
  const page = await tabIn(s, options);
  await page.goto('/forge');
  return page;
}

/** Sends the message, and returns the review that its plan leads to. */
async function ask(page: Page, message: string, summary: string, ...plan: Plan): Promise<Locator> {
  await say(page, planned(message, plan, `That is all for: ${message}`));
  const review = article(page, summary);
  await button(review, 'Allow').waitFor();
  return review;
}

/** Returns the card, once the reply has ended. */
async function allow(review: Locator, title: string): Promise<Locator> {
  await button(review, 'Allow').click();
  const page = review.page();
  await article(page, title).waitFor();
  await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
  return article(page, title);
}

async function pick(page: Page, menu: string, option: string) {
  await page.getByRole('combobox', { name: menu }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

it('is first under Build, hands over to an agent and back, and keeps its model and attachments', async () => {
  const s = await world.scene({
    model: ({ system }) => (system.includes('billing') ? 'Five **days**.' : 'It said five days.'),
  });
  await s.define([
    agent('billing', { instructions: 'You are billing.', variables: { order: {}, tone: 'warm' } }),
    { kind: 'collection', name: 'docs' },
  ]);
  const page = await open(s);
  expect(await group(page, 'Build').getByRole('link').first().innerText()).toBe('Forge');
  await see(page, 'Ask Forge about your workspace');
  await see(page, 'Only you can read what you say to Forge.');
  await expectAccessible(page);

  await pick(page, 'Talk to', 'billing');
  await see(page, 'You and the admins can read this.');
  expect(await page.getByText(/Only you|yours alone/).count()).toBe(0);
  await page.getByLabel('order').fill('1001');
  expect([
    await page.getByLabel('tone').inputValue(),
    await page.getByRole('combobox', { name: 'Model' }).count(),
  ]).toEqual(['warm', 0]);
  await say(page, 'How long do refunds take?');
  await see(group(page, 'Answer from billing'), 'Five days.');
  await pick(page, 'Talk to', 'Forge');
  await pick(page, 'Model', 'small');
  await pick(page, 'Attach', 'docs');
  await page.keyboard.press('Escape');
  await say(page, 'What did it say?');
  await see(group(page, 'Answer from Forge'), 'It said five days.');
  expect(await page.getByRole('log').getByRole('separator').allInnerTexts()).toEqual([
    'Now talking to billing',
    'Now talking to Forge',
  ]);

  await s.gql('mutation { deleteDefinition(kind: collection, name: "docs") }');
  await page.reload();
  await see(page, 'docs (no longer allowed)');
  expect(await page.getByRole('combobox', { name: 'Model' }).inputValue()).toBe('small');
  await say(page, 'And now?');
  await see(page, 'so Forge did not use it');
  await expectAccessible(page);

  await link(page, 'New conversation').click();
  await page.getByRole('link', { name: /How long do refunds take/ }).waitFor();
  await goTo(page, 'Playground');
  await page.getByRole('link', { name: /billing/ }).click();
  await page.getByRole('link', { name: /How long do refunds take/ }).click();
  await see(page, 'Five days.');
});

it('saves a conversation as an agent, with what was said in it to an agent and to Forge', async () => {
  const s = await world.scene({
    model: ({ prompt }) =>
      prompt.includes('<conversation>')
        ? 'kind: agent\nname: refunds\ninstructions: Say how long.'
        : 'Five days.',
  });
  await s.define([agent('billing')]);
  const page = await open(s);
  await pick(page, 'Talk to', 'billing');
  await say(page, 'How long do refunds take?');
  await see(group(page, 'Answer from billing'), 'Five days.');
  await pick(page, 'Talk to', 'Forge');
  await pick(page, 'Model', 'small');
  await say(page, 'Is that right?');
  await see(group(page, 'Answer from Forge'), 'Five days.');

  await pickFromMenu(page, 'Save as agent');
  await button(page, 'Create agent').click();
  await see(group(page, 'Instructions'), 'Say how long.');
  expect(s.prompts.at(-1)).toContain(
    'User: How long do refunds take?\nAssistant: Five days.\nUser: Is that right?',
  );
});

it('reviews an agent, a skill, a workflow, a plugin and an import, and links to what was saved', async () => {
  const s = await world.scene();
  const steps = (...ids: string[]) => ids.map((id) => ({ id, prompt: `Do the ${id}.` }));
  await s.define([
    agent('support', { instructions: 'Be brief.' }),
    { steps: steps('triage', 'draft', 'archive') },
  ]);
  await s.define([{ kind: 'plugin', name: 'pack', version: '1.0.0' }], (await s.person('builder')).key);
  const page = await open(s);

  const kinder = propose(agent('support', { instructions: 'Be kind.' }));
  const stale = await ask(page, 'Make support kinder', 'Change the agent support', kinder, kinder);
  await see(stale.locator('del'), 'Be brief.');
  await s.define([agent('support', { instructions: 'Be quick.' })]);
  await see(stale.getByRole('alert'), 'It has changed since Forge read it');
  await button(stale, 'Allow').click();
  await see(page, 'Nothing was done. It has changed');
  await stale.getByRole('alert').waitFor({ state: 'detached' });
  expect(
    await link(await allow(stale, 'Changed the agent support'), 'Open the editor').getAttribute('href'),
  ).toBe('/agents/support/edit');

  const tone = (body: string) => propose({ kind: 'skill', name: 'tone', description: 'How to sound', body });
  const skill = await ask(page, 'Write a skill', 'Create the skill tone', tone('Shout.'), tone('Whisper.'));
  await button(skill, 'Deny').click();
  await skill.getByLabel('Reason').fill('Too loud');
  await button(skill, 'Deny').click();
  await see(skill.locator('ins'), 'Whisper.');
  await see(page, 'Too loud');

  // Typed instead of answering.
  const changed = {
    kind: 'workflow',
    name: 'main',
    model: 'small',
    steps: [...steps('triage'), { id: 'draft', prompt: 'Draft it warmly.' }, ...steps('send')],
  };
  await page.getByLabel('Message', { exact: true }).fill('Instead');
  const workflow = await ask(
    page,
    'Change the workflow instead',
    'Change the workflow main',
    propose(changed),
  );
  expect(await workflow.getByRole('listitem').allTextContents()).toEqual([
    'Changed draft prompt',
    'New send ',
    'Removed archive ',
  ]);
  const boxes = workflow.locator('[data-step]');
  await boxes.first().waitFor();
  expect(await boxes.allTextContents()).toEqual([
    expect.not.stringMatching(/New|Changed/),
    expect.stringMatching(/draft.*Changed/),
    expect.stringMatching(/send.*New/),
  ]);
  await see(group(workflow, 'Changes to the YAML'), 'Draft it warmly.');
  await expectAccessible(page);
  const saved = await allow(workflow, 'Changed the workflow main');
  expect(await link(saved, 'Open the canvas').getAttribute('href')).toBe('/workflows/main/edit?view=canvas');

  const plugin = await ask(
    page,
    'Raise the version',
    'Change the plugin pack',
    propose({ kind: 'plugin', name: 'pack', version: '1.1.0', description: 'For support' }),
  );
  await see(plugin.getByRole('row', { name: /Version/ }), /1\.0\.0.*1\.1\.0/);
  await allow(plugin, 'Changed the plugin pack');

  const imported = await ask(
    page,
    'Import it',
    'Import the plugin pack',
    importOf('pack', '2.0.0', { greetings: 'Say hello.' }),
  );
  await see(row(page, 'greetings'), 'Will be created');
  await see(imported.locator('ins'), '2.0.0');
  await expectAccessible(page);
  await link(await allow(imported, 'Imported the plugin pack'), 'Open its page').click();
  await link(page, 'greetings').waitFor();

  await goTo(page, 'Audit log');
  await see(row(page, 'skill/greetings'), 'Through Forge');
});

it('reviews an embed and a schedule on a phone, and links to the prefilled forms', async () => {
  const s = await world.scene();
  const ada = await s.person('builder');
  await s.define([agent('main'), schedule], ada.key);
  const page = await open(s, { phone: true });

  const made = await ask(
    page,
    'Put it on the site',
    'Create the embed help',
    propose({ ...embed, greeting: 'Ask us anything.' }),
  );
  await see(made.getByRole('row', { name: /Allowed sites/ }), 'example.com');
  await expectAccessible(page);
  await see(await allow(made, 'Created the embed help'), /<script src=".*loader\.js"/);
  const revoke = await ask(
    page,
    'Take it off',
    'Revoke the embed help',
    call('revoke_embed', { name: 'help' }),
  );
  await see(revoke, 'cannot be undone');
  await allow(revoke, 'Revoked the embed help');

  const moved = await ask(
    page,
    'Run it at nine',
    'Change the schedule nightly',
    propose({ ...schedule, cron: '0 9 * * *' }),
  );
  await see(moved.getByRole('row', { name: /Next runs/ }), '09:00:00');
  await see(moved, 'Saving makes you the owner');
  await link(await allow(moved, 'Changed the schedule nightly'), 'Open the Triggers tab').click();
  await see(page, 'nightly');

  await page.goto('/agents/main/triggers?add=webhook&name=alerts&message=%7B%7Binput.text%7D%7D+%26+more');
  expect(await dialog(page).getByLabel('Name').inputValue()).toBe('alerts');
  expect(await dialog(page).getByLabel('Message').inputValue()).toBe('{{input.text}} & more');
  const adas = await tabIn(s, { cookie: ada.cookie });
  await adas.goto('/settings/keys?add=CI&role=owner');
  expect([
    await adas.getByLabel('Label').inputValue(),
    await adas.getByRole('radio', { checked: true }).inputValue(),
  ]).toEqual(['CI', 'builder']);
});

it('tries an agent, evaluates it, and generates a golden set under the cap that was typed', async () => {
  const s = await world.scene({ model: scholar });
  await new Library(s).fill({
    'refunds.md':
      'Refunds take five working days, counted from the day on which the parcel has reached our warehouse.',
  });
  await s.define([agent('main', { knowledge: ['docs'] })]);
  const page = await open(s);
  const input = 'How long do refunds take?';

  const tried = await allow(
    await ask(page, 'Try it', 'Try the agent main', call('try_agent', { name: 'main', message: input })),
    'Tried main',
  );
  for (const words of ['Succeeded', 'five working days', 'knowledge/search', '$0.0', 'Open the conversation'])
    await see(tried, words);

  const evaluation = await ask(
    page,
    'Evaluate it',
    'Evaluate the agent main',
    call('run_evaluation', { name: 'main', cases: [{ input, expected: 'five' }] }),
  );
  await see(evaluation, 'It costs model spend');
  const verdict = await allow(evaluation, 'Evaluation of main');
  await see(verdict, 'Passed');
  await see(group(verdict, 'contains'), '100%');

  const golden = await ask(
    page,
    'Make a golden set',
    'Generate a golden set for docs',
    call('generate_golden_set', { collection: 'docs', items: 1, writer: 'small' }),
  );
  await golden.getByLabel('Spend cap in USD').fill('0.00001');
  await see(golden, 'Set a cap of at least');
  await expectAccessible(page);
  await golden.getByLabel('Spend cap in USD').fill('2');
  await golden.getByText('Set a cap of at least').waitFor({ state: 'detached' });
  const card = await allow(golden, 'Golden set for docs');
  await see(card, /1 of 1 item written\. Spent .* of \$2/);
  await link(tried, 'Open the trace').click();
  await page.waitForURL(/\/runs\/.*view=trace/);
});

it("decides a tried workflow's approval on its card, stops what a reply started, and offers no case of a reply", async () => {
  const s = await world.scene({ model: never });
  await s.define([
    {
      steps: [
        { id: 'ask', approval: { message: 'Ship it?' } },
        { id: 'think', prompt: 'Think' },
      ],
    },
  ]);
  const page = await open(s);
  const review = await ask(
    page,
    'Try it',
    'Try the workflow main',
    call('try_agent', { name: 'main', message: 'Go' }),
  );
  await button(review, 'Allow').click();
  const tried = article(page, 'Tried main');
  await see(tried, 'Ship it?');
  await expectAccessible(page);
  await button(tried, 'Approve').click();
  await until(() => s.requests.length === 1);
  await button(page, 'Stop').click();
  await until(() => s.requests[0]!.aborted);
  await see(tried, 'Cancelled by operator');
  await link(page, 'Open the run').click();
  await seeRunStatus(page, 'Cancelled');
  expect(await button(page, 'Add as a case').count()).toBe(0);
});
