import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { HANDBOOK, pdfOf, PLUGIN, skillFile, zipOf } from '../library/files';
import { Library, scholar } from '../library/library';
import { xlsx } from '../support/documents/office';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import {
  chooseFile,
  confirm,
  dialog,
  fill,
  goTo,
  link,
  pickFromMenu,
  row,
  say,
  stored,
  tabsOf,
} from './actions';
import { button, expectAccessible, group, see, useBrowser } from './browser';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

async function choose(page: Page, label: string, name: string) {
  await page.getByRole('combobox', { name: label, exact: true }).click();
  await page.getByRole('option', { name, exact: true }).click();
  await page.keyboard.press('Escape');
}

it('goes from an upload to a cited answer', async () => {
  const s = await world.scene({ model: scholar });
  await s.define([{ kind: 'agent', steps: [{ id: 'answer', prompt: '{{input}}' }] }]);
  const page = await tabIn(s);
  await page.goto('/knowledge');
  await link(page, 'New collection').click();
  await fill(page, { Name: 'Docs' });
  await button(page, 'Create').click();
  await see(page, 'No documents yet');
  await chooseFile(page, 'handbook.md', HANDBOOK);
  await chooseFile(page, 'scan.pdf', await pdfOf([[]]));
  await see(row(page, 'handbook.md'), 'Ready');
  await see(row(page, 'scan.pdf'), 'probably a scan');
  await chooseFile(page, 'terms.pdf', await pdfOf([['These terms bind both parties.'], []]));
  await see(row(page, 'terms.pdf'), 'Page 2 is a picture');
  await link(page, 'terms.pdf').click();
  await see(page, 'Not all of it was read');
  await see(page.getByRole('article'), 'These terms bind both parties.');
  await expectAccessible(page);
  await link(page, 'All documents').click();
  await see(page, 'Searched by words (full text)');
  await expectAccessible(page);
  await link(page, 'Search').click();
  await page.getByRole('searchbox').fill('When do parcels leave?');
  await page.keyboard.press('Enter');
  await see(page.getByRole('article').first(), 'every weekday at four');

  await page.goto('/agents/main/edit?step=workflow&open=answer');
  await button(page, 'Knowledge base').click();
  await choose(page, 'Collections of this step', 'docs');
  await button(page, 'Publish').click();
  await link(page, 'Chat').click();
  await say(page, 'How soon is a refund paid?');
  await see(group(page, 'Reply'), 'of approval. [handbook.md #1]');
  await group(page, 'Sources').getByText('[handbook.md #1] Handbook › Refunds').click();
  await see(group(page, 'Sources'), 'within five working days');
  await expectAccessible(page);
  await link(page, 'Open the run').click();
  await button(page, 'Add as a case').click();
  await link(page, 'Added to main-checks').waitFor();
  await group(page, 'Passages').getByRole('link', { name: 'handbook.md #1' }).click();
  await see(page, 'The text that Forge took from it');
});

it('reviews an import, is refused when it is stale, and edits a skill of it', async () => {
  const s = await world.scene();
  const page = await tabIn(s);
  await page.goto('/import');
  const steps = [{ id: 'ask', approval: { approvers: ['ada@old.example'] } }];
  const sign = JSON.stringify({ kind: 'workflow', name: 'sign', steps });
  await chooseFile(page, 'desk.zip', zipOf({ ...PLUGIN, 'desk/workflows/sign.yaml': sign }));
  await see(row(page, 'hooks/hooks.json'), 'Hooks are never run');
  await choose(page, 'In place of ada@old.example', 'Admins and above');
  await button(page, 'Import').click();
  await see(page, 'Version 1.0.0 · 4 members');
  await link(page, 'tone').click();
  await link(page, 'Edit').click();
  await page.getByLabel('SKILL.md').fill('Be warm.');
  await expectAccessible(page);
  await button(page, 'Publish').click();
  await see(page, 'Version 2');

  await goTo(page, 'Plugins');
  await link(page, 'Import').click();
  await chooseFile(
    page,
    'desk.zip',
    zipOf({ ...PLUGIN, 'desk/skills/tone/SKILL.md': skillFile('tone', 'Be <b>curt</b>.') }),
  );
  await see(row(page, 'tone'), 'Will be changed');
  await see(group(page, 'Changes to skills/tone/SKILL.md'), '+ Be <b>curt</b>.');
  await expectAccessible(page);
  await s.define([{ kind: 'skill', name: 'extra', description: 'New', body: '', plugin: 'desk' }]);
  await button(page, 'Import').click();
  await see(page, 'has changed since the plan');
  await see(row(page, 'extra'), 'Will be removed');
  await button(page, 'Import').click();
  await button(page, 'Mark as trusted').click();
  await confirm(page, 'Mark as trusted');
  await until(async () => (await stored(s, 'tone', 'skill')).trustedVersion === 3);
});

it('generates a golden set, reviews it, evaluates with it and compares two versions', async () => {
  const s = await world.scene({ model: scholar });
  await new Library(s).fill({ 'handbook.md': HANDBOOK });
  await s.define([{ kind: 'agent', knowledge: ['docs'] }]);
  const page = await tabIn(s);
  await page.goto('/knowledge/docs/golden');
  await button(page, 'Generate').click();
  await dialog(page).getByLabel('Writer').selectOption('small');
  await fill(dialog(page), { Items: '3', 'Spend cap in USD': '0.001' });
  await see(
    dialog(page),
    /About \$0\.003 for 3 items, written by small and checked by small\. Set a cap of at least \$0\.008/,
  );
  await button(dialog(page), 'Generate').click();
  await see(dialog(page), 'no room for even one model call');
  const [, least] = /at least \$([\d.]+\d)/.exec(await dialog(page).getByRole('status').innerText())!;
  await fill(dialog(page), { 'Spend cap in USD': least! });
  await confirm(page, 'Generate');
  await see(page, 'Finished with 3 of 3 items');
  const item = (words: RegExp) => page.getByRole('article', { name: words });
  await page.getByRole('article').nth(2).waitFor();
  await expectAccessible(page);
  for (const [words, verdict] of [
    [/refund/, 'Accept'],
    [/permit/, 'Reject'],
  ] as const) {
    await button(item(words), verdict).click();
    // The count can change before the list does, and a card that moves under a click does not take it.
    await item(words).waitFor({ state: 'detached' });
  }
  await see(page, 'To review (1)');
  await button(item(/Parcels/), 'Edit').click();
  await fill(dialog(page), { Answer: 'every weekday' });
  await confirm(page, 'Save and accept');
  await see(page, 'Accepted (2)');

  await link(page, 'Evaluate with it').click();
  await fill(page, { Name: 'Checks' });
  await choose(page, 'Agent or workflow', 'main');
  await page.getByRole('button', { name: /^Import CSV/ }).focus();
  await chooseFile(page, 'cases.csv', 'Question;Answer;Source\nWho needs a permit?;Each car;handbook.md');
  await confirm(page, 'Import');
  await group(page, 'Case 1').waitFor();
  await expectAccessible(page);
  await button(page, 'Create').click();
  const run = async (verdict: string) => {
    await button(page, 'Run').click();
    await confirm(page, 'Run');
    await see(page.getByRole('status', { name: 'Result' }), verdict);
  };
  await run('Passed');
  await see(group(page, 'judge'), 'Model-labelled');
  await s.define([{ kind: 'agent' }]);
  await link(page, 'checks').click();
  await run('Failed');
  await page.getByLabel('Compare with').selectOption({ index: 1 });
  await see(page, '3 regressed');
  await expectAccessible(page);
  await link(page, 'checks').click();
  await page.getByRole('img', { name: /retrieval: v1 100%, v2 0%/ }).waitFor();
  await expectAccessible(page);
});

it('keeps the documents of two folders, asks before it replaces one, and opens no other passage for a citation', async () => {
  const s = await world.scene();
  const library = new Library(s);
  await library.fill({ 'rules.md': 'Parcels leave at four.' });
  const page = await tabIn(s);
  await page.goto('/knowledge/docs');
  const box = (await row(page, 'rules.md').boundingBox())!;
  const files = ['2023', '2024'].map((year) => {
    const folder = join(mkdtempSync(join(world.stack.home, 'drop-')), year);
    mkdirSync(folder);
    writeFileSync(join(folder, 'policy.md'), `The policy of ${year}.`);
    return folder;
  });
  const browser = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await browser.send('Input.dispatchDragEvent', {
      type,
      x: box.x + 20,
      y: box.y + 10,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  for (const name of ['2023/policy.md', '2024/policy.md']) await see(row(page, name), 'Ready');

  await link(page, 'rules.md').click();
  const citation = (await link(page, 'rules.md #1').getAttribute('href'))!;
  await page.goto(citation);
  await see(page.getByRole('article'), 'at four');
  await page.goto('/knowledge/docs');
  await row(page, 'rules.md').waitFor();
  for (const answer of ['Keep what is there', 'Replace']) {
    await chooseFile(page, 'rules.md', 'Parcels leave at noon.');
    await see(dialog(page), 'Replace 1 document?');
    expect((await library.best('parcels')).text).toContain('at four');
    await expectAccessible(page);
    await confirm(page, answer);
  }
  await see(page, 'Replaced 1 document.');
  await library.ingested();
  await page.goto(citation);
  await see(page, 'has changed since it was cited');
  expect(await page.getByRole('article').count()).toBe(0);
  await link(page, 'Read the document as it is now').click();
  await see(page.getByRole('article'), 'at noon');
});

it('maps the columns of a case file, doubles nothing on a second import, and can replace the cases', async () => {
  const s = await world.scene();
  await s.define([
    { kind: 'agent' },
    { kind: 'evaluation', name: 'checks', target: 'main', cases: [{ input: 'Old', expected: 'x' }] },
  ]);
  const page = await tabIn(s);
  await page.goto('/evaluations/checks/edit');
  await group(page, 'Case 1').waitFor();
  await chooseFile(page, 'cases.csv', 'Frage;Antwort\nWo?;Hier\nWann?;Jetzt');
  await dialog(page).getByLabel('Frage').selectOption('input');
  await see(dialog(page), 'Left out: Antwort');
  await dialog(page).getByLabel('Antwort').selectOption('expected');
  await see(dialog(page), /adds 2 cases and updates 0, which makes 3\.$/);
  await expectAccessible(page);
  await confirm(page, 'Import');
  const rows = [['Cases of May'], [], ['Input', 'Expected result'], ['Wo?', 'Hier'], ['Wann?', 'Bald']];
  await chooseFile(page, 'cases.xlsx', xlsx([{ rows }]));
  await see(dialog(page), 'adds 0 cases and updates 1, which makes 3');
  await dialog(page).getByLabel('Replace the 3 cases').check();
  await confirm(page, 'Import');
  await button(page, 'Save').click();
  await until(async () => (await stored(s, 'checks', 'evaluation')).version === 2);
  expect((await stored(s, 'checks', 'evaluation')).document.cases).toEqual([
    { input: 'Wo?', expected: 'Hier' },
    { input: 'Wann?', expected: 'Bald' },
  ]);
});

it('replays runs from the menu of a workflow, and leads from the summary to each run', async () => {
  const s = await world.scene({ tools: { refund: () => 'paid' } });
  const under = (limit: number, reason: string) => ({
    variables: { amount: { type: 'number' } },
    steps: [
      {
        id: 'pay',
        if: `vars.amount < ${limit}`,
        tool: 'billing/refund',
        args: { amount: '{{amount}}', reason },
      },
    ],
  });
  await s.define([under(100, 'late')]);
  for (const amount of [50, 110, 500]) await s.ended(await s.start({ vars: { amount } }));
  await s.define([under(120, 'delayed')]);
  const page = await tabIn(s);
  await page.goto('/workflows/main');
  await pickFromMenu(page, 'Replays');
  await see(page, 'No replays yet');
  await button(page, 'Replay runs').click();
  await confirm(page, 'Replay');
  await see(page, /^2 of 3 runs would change/);
  await see(page.getByRole('article'), '"delayed"');
  await expectAccessible(page);
  await link(page, 'would now call billing/refund').click();
  await until(async () => (await page.getByRole('article').count()) === 1);
  await link(page, 'Open its replay').click();
  await link(page, 'A replay').waitFor();
  expect(s.received('refund')).toHaveLength(1);
});
