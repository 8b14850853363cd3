import { PNG } from '../support/documents/images';
import { mediaIn } from '../support/providers/media';
import { until } from '../support/until';
import type { World } from '../support/world';
import { HTML, link, loseReplyTo, type Open, say } from './actions';
import { button, expectAccessible, group, see } from './browser';

export function showsFiles(world: World, open: Open): void {
  test('a run shows its HTTP request, takes an event, and previews its files as they are made', async () => {
    const s = await world.scene();
    const api = await world.api(() => ({ body: { ok: true } }));
    await s.secret('TOKEN', 'a-value-to-keep', { hosts: [api.host] });
    const files = {
      'chart.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><script>alert(1)</script></svg>`,
      'page.html': HTML,
      'notes.md': `**Bold** ${HTML}`,
      'totals.csv': 'region;usd\n<b>EU</b>;"1,5"\n',
      'raw.json': '{"total": 7}',
    };
    const headers = { Authorization: { secret: 'TOKEN', prefix: 'Bearer ' } };
    const id = await s.begin({
      steps: [
        {
          id: 'post',
          approval: true,
          http: { url: `${api.url}/vendors?new=1`, headers, body: { vendor: 7 } },
        },
        { id: 'reply', wait: { event: 'checked' } },
        {
          id: 'save',
          each: Object.entries(files),
          concurrency: 1,
          tool: 'files/save',
          args: { name: '{{item.0}}', content: '{{item.1}}' },
        },
        { id: 'rest', wait: '1d' },
      ],
    });
    const page = await open(s, `/runs/${id}?visit=1`);
    const expectRequestIn = async (place: ReturnType<typeof group>) => {
      await see(group(place, 'Request'), `POST ${api.url}/vendors?new=1`);
      await see(group(place, 'Headers'), /authorization: Bearer\s+secret TOKEN/);
      await see(group(place, 'Body'), 'vendor: 7');
    };
    await expectRequestIn(page.getByRole('article'));
    await button(page, 'Approve').click();
    await expectRequestIn(group(page, 'Calls'));

    await button(page, 'Send the event').click();
    await page.getByLabel('Data').fill('{"passed": true');
    await button(page, 'Send').click();
    await see(page, 'is not valid JSON');
    await page.getByLabel('Data').fill('{"passed": true}');
    await button(page, 'Send').click();

    await see(group(page, 'page.html'), HTML);
    await see(group(page, 'notes.md').locator('strong'), 'Bold');
    await page.getByRole('button', { name: 'totals.csv' }).click();
    await page.getByRole('cell', { name: '<b>EU</b>' }).waitFor();
    await page.getByRole('cell', { name: '1,5' }).waitFor();
    await page.getByRole('button', { name: 'raw.json' }).click();
    await see(group(page, 'raw.json'), 'total: 7');
    await until(() => page.getByAltText('chart.svg').evaluate((image: any) => image.naturalWidth === 40));
    expect(await page.locator('main').locator('script, iframe, img').count()).toBe(1);
    await expectAccessible(page);

    const [download] = await Promise.all([
      page.waitForEvent('download'),
      link(page, 'Download page.html').click(),
    ]);
    expect(download.suggestedFilename()).toBe('page.html');
    expect((await s.read(id)).visits[1].output).toEqual({ passed: true });
    expect(await page.content()).not.toContain('a-value-to-keep');
  });

  it('takes files in the Run dialog and in a chat, and shows them on the card and under the message', async () => {
    const s = await world.scene({ model: (request) => `I see ${mediaIn(request).length} images.` });
    const ask = {
      id: 'ask',
      prompt: 'Read it',
      attachments: '{{receipt}}',
      approval: { message: 'Pay {{receipt}}?' },
    };
    await s.define([
      {
        name: 'pay',
        variables: { receipt: { type: 'file', description: 'A photo or a PDF' } },
        steps: [ask],
      },
      { kind: 'agent' },
    ]);
    const png = (name: string) => ({ name, mimeType: 'image/png', buffer: PNG });
    const page = await open(s, '/workflows/pay');
    await button(page, 'Run').first().click();
    const dialog = page.getByRole('dialog');
    await button(dialog, 'Run').click();
    await see(dialog, 'Choose a file.');
    await group(dialog, 'receipt').locator('input').setInputFiles(png('lunch.png'));
    await group(dialog, 'receipt').locator('[aria-busy=false]').waitFor();
    await expectAccessible(page);
    await button(dialog, 'Run').click();
    const card = page.getByRole('article', { name: 'Pay lunch.png?' });
    await card.getByRole('img', { name: 'lunch.png' }).waitFor();
    await expectAccessible(page);

    await page.goto('/chat/main');
    await page.locator('input[type=file]').setInputFiles([png('chosen.png'), png('unwanted.png')]);
    await button(page, 'Remove unwanted.png').click();
    for (const type of ['paste', 'drop']) {
      await page.evaluate(`{
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(${JSON.stringify([...PNG])})], '${type}.png', { type: 'image/png' }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      document.querySelector('[aria-label=Message]').dispatchEvent(new ${type === 'drop' ? 'DragEvent' : 'ClipboardEvent'}('${type}', init));
    }`);
      await see(group(page, 'Attached files'), `${type}.png`);
    }
    await loseReplyTo(page, 'SendMessage');
    await say(page, 'What are these?');
    await see(page, 'Trying again does nothing twice');
    await expectAccessible(page);
    await button(page, 'Send').click();
    await see(page.getByRole('log'), 'I see 3 images.');
    await group(page, /^Message from/)
      .getByRole('link', { name: 'Download drop.png' })
      .waitFor();
    await group(page, 'Attached files').waitFor({ state: 'detached' });
    await expectAccessible(page);
    expect(s.requests).toHaveLength(1);
  });
}
