import { until } from '../support/until';
import { gate, never, type World } from '../support/world';
import { HTML, link, loseReplyTo, type Open, pickFromMenu, say } from './actions';
import { button, expectAccessible, group, see } from './browser';

const tools = { pay: ({ amount }: any) => `paid ${amount}` };

export function chats(world: World, open: Open): void {
  it('asks for variables once, streams across a reload, stops, and saves as an agent', async () => {
    const held = gate();
    async function* chunks() {
      yield 'One two ';
      await held;
      yield `three ${HTML}`;
    }
    const s = await world.scene({
      model: ({ prompt }) => (prompt === 'Count' ? { chunks: chunks() } : never()),
    });
    await s.define([{ kind: 'agent', variables: { client: {} } }]);
    const page = await open(s, '/chat');
    await link(page, /^main/).click();
    await page.getByRole('textbox', { name: 'client' }).waitFor();
    await page.goBack();
    await s.define([{ kind: 'agent', instructions: 'Serve {{customer}}.', variables: { customer: {} } }]);
    await link(page, /^main/).click();
    await say(page, 'Count');
    await see(page, 'This needs a value.');
    await page.getByRole('textbox', { name: 'customer' }).fill('Northwind');
    await button(page, 'Send').click();
    await see(group(page, 'Reply'), 'One two');
    await page.reload();
    await see(group(page, 'Reply'), 'One two');
    held.open();
    await button(page, 'Send').waitFor();
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
    expect(await group(page, 'Reply').allInnerTexts()).toEqual([`One two three ${HTML}`]);
    expect(await page.locator('main').locator('script, img').count()).toBe(0);

    await say(page, 'Go on');
    await until(() => s.requests.length === 2);
    expect(s.requests[1]!.system).toContain('Serve Northwind.');
    await button(page, 'Stop').click();
    await until(() => s.requests[1]!.aborted);
    await link(page, 'New chat').click();
    await link(page, /^Count/).click();
    await see(page.getByRole('log'), /cancelled/i);

    await pickFromMenu(page, 'Save as agent');
    await page.getByLabel('Guidance').fill('Counts for any customer');
    await button(page, 'Create agent').click();
    await page.waitForURL('/generations/*');
    const { generation } = await s.gql(
      `{ generation(id: "${page.url().split('/').pop()}") { description conversationId } }`,
    );
    expect(generation).toEqual({
      description: 'Counts for any customer',
      conversationId: expect.any(String),
    });
  });

  it('shows tool calls, files and approval cards, which the Inbox shares', async () => {
    const s = await world.scene({
      tools,
      toolOptions: { pay: { approval: true } },
      model: ({ prompt, toolResults }) =>
        toolResults.length > 0
          ? `Finished with ${prompt}.`
          : {
              text: 'Paying now.',
              toolCalls: [
                { name: 'pay', args: { amount: Number(prompt) } },
                { name: 'files/save', args: { name: `receipt-${prompt}.txt`, content: 'Thank you' } },
              ],
            },
    });
    await s.define([{ kind: 'agent', tools: ['billing/pay', 'files/save'] }]);
    const page = await open(s, '/chat/main');
    const thread = page.getByRole('log');
    await say(page, '5');
    await see(thread.getByRole('article'), 'amount: 5');
    await see(thread, 'Paying now.');
    await page.getByRole('link', { name: 'Inbox 1' }).waitFor();
    await expectAccessible(page);
    await button(thread, 'Approve').click();
    await see(thread, 'Finished with 5.');
    await link(page, 'Inbox').waitFor();
    await see(group(thread, 'receipt-5.txt'), 'Thank you');
    await thread.getByRole('button', { name: 'billing/pay' }).click();
    await see(group(thread, 'Result'), 'paid 5');

    await say(page, '6');
    await see(thread.getByRole('article'), 'amount: 6');
    const inbox = await open(s, '/inbox');
    await inbox.getByRole('list', { name: 'Approvals' }).getByRole('link').click();
    await button(inbox, 'Reject').click();
    await button(inbox, 'Reject').click();
    await see(thread, 'Rejected by operator');
    await see(thread, 'Finished with 6.');
    expect(await thread.getByRole('article').count()).toBe(0);
    expect(s.received('pay')).toEqual([{ amount: 5 }]);
  });

  it('chats with a workflow, pages back through a long conversation, and leads to a missing model', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'echo', set: { heard: 'input' } }] }]);
    let conversationId: string | undefined;
    for (let count = 1; count <= 10; count++) {
      const sent = await s.chat(`Note ${count}.`, conversationId);
      conversationId = sent.conversationId;
      await s.ended(sent.id);
    }
    await s.define([{ model: undefined, steps: [{ id: 'ask', prompt: '{{input}}' }] }]);
    const page = await open(s, `/chat/main/${conversationId}`, { phone: true });
    await see(group(page, 'Reply'), 'heard: "Note 10."');
    await loseReplyTo(page, 'SendMessage');
    await say(page, 'Hello');
    await button(page.getByRole('group', { name: /^Answer from/ }), 'Connect a model').waitFor();
    await button(page, 'Send').click();
    await until(async () => (await page.getByLabel('Message', { exact: true }).inputValue()) === '');
    await button(page, 'Show earlier messages').click();
    const messages = group(page, 'Message from operator');
    await until(async () => (await messages.count()) === 11);
    expect((await s.gql('{ runs(first: 20) { nodes { id } } }')).runs.nodes).toHaveLength(11);
    expect(await messages.first().innerText()).toBe('Note 1.');
  });
}
