import { until } from '../support/until';
import { gate, type World } from '../support/world';
import { box, link, loseReplyTo, type Open, pickFromMenu } from './actions';
import { button, expectAccessible, group, see, seeRunStatus } from './browser';

export function showsAgents(world: World, open: Open): void {
  it('runs, follows the canvas, opens each visit of a loop, traces a child, stops and retries', async () => {
    const held = gate();
    const s = await world.scene({ model: async ({ index }) => (await held, `Draft ${index}`) });
    await s.define([
      { name: 'child', steps: [{ id: 'inner', set: { n: '1' } }] },
      {
        variables: { topic: { default: 'tea' } },
        steps: [
          { id: 'count', set: { lap: "'lap ' + string(visits)" }, goto: [{ to: 'count', if: 'visits < 3' }] },
          { id: 'write', prompt: 'Write about {{topic}}' },
          { id: 'helper', call: 'child' },
          { id: 'rest', wait: '1d' },
          { id: 'last', set: { n: '1' } },
        ],
      },
    ]);
    const page = await open(s, '/workflows/main');
    await see(page, 'No runs yet');
    await box(page, /1\. count.*if visits < 3: back to step 1/).waitFor();
    await button(page, 'Run').click();
    await page.getByRole('textbox', { name: 'topic' }).fill('coffee');
    await button(page.getByRole('dialog'), 'Run').click();
    await box(page, /1\. count.*3 visits Succeeded/).waitFor();
    await box(page, /2\. write.*Running/).waitFor();
    held.open();
    await box(page, /4\. rest.*Waiting/).waitFor();
    await box(page, /5\. last.*Not reached/).waitFor();

    await box(page, /2\. write/).click();
    await see(group(page, 'Prompt'), 'Write about coffee');
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Enter');
    await see(group(page, 'Output'), 'lap 3');
    await button(page, 'Visit 2 of 3').click();
    await page.reload();
    await see(group(page, 'Output'), 'lap 2');
    await expectAccessible(page);

    await button(page, 'Stop').click();
    await button(page, 'Stop the run').click();
    await seeRunStatus(page, 'Cancelled');
    await button(page, 'Retry from here').click();
    await button(page, 'Start the retry').click();
    const history = page.getByRole('region', { name: 'Run history' });
    await history.getByRole('link', { name: /^Waiting.*a retry by/ }).waitFor();
    await seeRunStatus(page, 'Waiting');

    await page.getByText('Trace', { exact: true }).click();
    const trace = page.getByRole('list', { name: 'Trace' });
    await see(trace, 'Step 1 · count (reused)');
    await see(trace, 'inner');
    await expectAccessible(page);
    await link(page, 'Step 1 · inner').click();
    await link(page, 'the run that started this one').click();
    await group(page, 'Retry of').waitFor();
  });

  it("edits and clears one key's memory, and overwrites nothing unseen", async () => {
    const s = await world.scene();
    const steps = [{ id: 'say', set: { n: '1' } }];
    await s.define([{ kind: 'agent', role: 'utility', memoryKey: '{{input}}', steps }]);
    const write = (key: string, text: string) =>
      s.gql(
        'mutation ($key: String, $text: String!) { saveMemory(name: "main", key: $key, text: $text) { key } }',
        { key, text },
      );
    const read = async (key: string) =>
      (await s.gql(`{ memory(name: "main", key: "${key}") { text } }`)).memory.text;
    await write('east', 'Likes tea');
    await write('west', 'Likes coffee');
    const page = await open(s, '/agents/main');
    await see(page, 'Only other agents and workflows start it');
    expect(await button(page, 'Run').or(link(page, 'Chat')).count()).toBe(0);

    await pickFromMenu(page, 'View memory');
    const memory = page.getByRole('textbox', { name: 'Memory' });
    await see(page, 'Memory is shared');
    await until(async () => (await memory.inputValue()) === 'Likes tea');
    await page.getByLabel('Key').first().click();
    await page.getByRole('option', { name: 'west' }).click();
    await until(async () => (await memory.inputValue()) === 'Likes coffee');
    await memory.fill('Likes cocoa');
    await write('west', 'Moved north');
    await button(page, 'Save').click();
    await see(group(page, 'What it holds now'), 'Moved north');
    expect([await read('west'), await memory.inputValue()]).toEqual(['Moved north', 'Likes cocoa']);
    await expectAccessible(page);

    await loseReplyTo(page, 'SaveMemory');
    await button(page, 'Save').click();
    await see(page, 'No answer came');
    await button(page, 'Save').click();
    await see(page, 'Saved the memory');
    expect(await read('west')).toBe('Likes cocoa');
    await button(page, 'Clear').click();
    await button(page, 'Clear the memory').click();
    await see(page, 'Cleared the memory');
    expect([await read('west'), await read('east')]).toEqual(['', 'Likes tea']);
  });
}
