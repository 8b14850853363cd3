import { LIMITS } from '@forge/domain';
import { addAccount, actorOf } from '../access/team/helpers';
import { hold } from '../support/fault-points';
import type { ImapServer } from '../support/imap-server';
import { IMAP_PASSWORD } from '../support/imap-server';
import { composed, letter } from '../support/letters';
import { until } from '../support/until';
import type { World } from '../support/world';
import { notified, setTrigger, trigger } from './helpers';
import { INBOX, Inbox } from './mail-helpers';
import { NOTHING } from './mailboxes';

const it = test.concurrent;

export function mailboxFaultTests(world: World, imap: () => ImapServer): void {
  it('goes past messages that it cannot take, tells of them, and reads one again when asked', async () => {
    const [s, account] = [await world.scene(), imap().account('faults@example.test')];
    const fields = { filter: '!input.subject.startsWith("Lunch")', message: '{{input.subject}}' };
    const inbox = await new Inbox(world, s).open(account, NOTHING, fields);
    for (const source of [
      letter('Huge'),
      '\0\x01 no mail',
      letter('Damaged'),
      letter('Lunch?'),
      letter('Fine'),
    ])
      await account.deliver(source);
    account.messages[0]!.size = LIMITS.mailboxMessageBytes + 1;
    account.messages[2]!.damaged = 'BODY';
    for (let tries = 1; tries < LIMITS.mailboxTries; tries++) await inbox.fail();
    const log = await inbox.look();
    expect(log).toMatchObject([
      { outcome: 'refused', subject: 'Huge', reason: 'It is larger than the limit of 40 MB.' },
      { outcome: 'refused', reason: expect.stringContaining('It cannot be read') },
      { outcome: 'refused', subject: 'Damaged', reason: expect.stringContaining('It could not be fetched') },
      { outcome: 'filtered', subject: 'Lunch?' },
      { outcome: 'accepted' },
    ]);
    expect(
      account.commands.filter((command) => command.startsWith('UID FETCH 1 (') && command.includes('BODY')),
    ).toEqual([]);
    expect((await notified(s, 1))[0]).toMatchObject({
      title: 'The mailbox inbox could not start main',
      text: expect.stringMatching(/^A message started no run\. The mailbox's log says why/),
    });
    const viewer = await s.person('viewer');
    const shown = async () =>
      (await inbox.log({ key: viewer.key })).flatMap(({ subject, reason }) => subject ?? reason ?? []);
    expect(await shown()).toEqual(['Fine']);
    await world.stack.sql('UPDATE runs SET private_to = actor_id WHERE id = $1', [log[4].run.id]);
    expect(await shown()).toEqual([]);

    account.messages[2]!.damaged = undefined;
    await account.remove(1);
    const retry = ({ id }: { id: string }) =>
      s.gql('mutation ($id: ID!) { retryMailboxMessage(name: "inbox", id: $id) }', { id });
    await Promise.all([log[0], log[2], log[2], log[4]].map(retry));
    expect(await inbox.look()).toMatchObject([
      { reason: 'It is no longer in the folder.' },
      {},
      { outcome: 'accepted' },
      {},
      {},
    ]);
    expect(await inbox.inputs()).toEqual(['Fine', 'Damaged']);
    const { stdout } = await world.stack.cli(['mailboxes', 'log', 'inbox'], {
      env: { FORGE_API_KEY: s.key },
    });
    expect(stdout).toMatch(/pat@supplier.test +Lunch\? +filtered/);
  });

  it('reads a large message apart from the worker, whole, and goes on after one that cannot be read', async () => {
    const [s, account] = [await world.scene(), imap().account('large@example.test')];
    const inbox = await new Inbox(world, s).open(account, NOTHING, {
      message: '{{input.subject}} {{input.attachments.0.name}} {{input.attachments.0.size}}',
    });
    const attachments = [{ filename: 'scan.bin', content: Buffer.alloc(400_000, 7) }];
    await account.deliver('\0\x01 no mail\r\n\r\n'.repeat(30_000));
    await account.deliver(await composed({ subject: 'Scan', text: 'Here', attachments }));
    expect(await inbox.look()).toMatchObject([
      {
        outcome: 'refused',
        reason: expect.stringContaining('It cannot be read. It has none of the headers'),
      },
      { outcome: 'accepted' },
    ]);
    expect(await inbox.inputs()).toEqual(['Scan scan.bin 400000']);
  });

  it("shows a fault of Forge's own, and knows a message whose head came only when it was read again", async () => {
    const [s, account] = [await world.scene(), imap().account('headless@example.test')];
    const inbox = await new Inbox(world, s).open(account, NOTHING, { message: '{{input.subject}}' });
    const setEpoch = (epoch: number) =>
      world.stack.sql(
        'UPDATE mailboxes SET epoch = $2 WHERE id IN (SELECT id FROM definitions WHERE workspace_id = $1)',
        [s.workspaceId, epoch],
      );
    // The next one does not fit its column.
    await setEpoch(2 ** 31 - 1);
    await account.renumber();
    expect(await inbox.fail()).toContain("The worker's log has the cause");
    await setEpoch(1);

    await account.deliver(letter('Headless'));
    account.messages[0]!.damaged = 'ENVELOPE';
    for (let tries = 1; tries < LIMITS.mailboxTries; tries++) await inbox.fail();
    const [{ id, outcome }] = await inbox.look();
    expect(outcome).toBe('refused');
    account.messages[0]!.damaged = undefined;
    await s.gql('mutation ($id: ID!) { retryMailboxMessage(name: "inbox", id: $id) }', { id });
    await inbox.look();
    await account.renumber();
    expect(await inbox.look()).toMatchObject([{ outcome: 'accepted', subject: 'Headless' }]);
    expect(await inbox.inputs()).toEqual(['Headless']);
  });

  it('says why it cannot sign in, keeps the password to itself, and loses no mail meanwhile', async () => {
    const [s, account] = [await world.scene(), imap().account('login@example.test')];
    const inbox = await new Inbox(world, s).open(account, NOTHING, { message: '{{input.subject}}' });
    await account.deliver(letter('Meanwhile'));
    account.password = 'changed';
    for (let tries = 0; tries < LIMITS.mailboxTries; tries++)
      expect(await inbox.fail()).toBe(`127.0.0.1:${imap().port} refused the login: Not with [redacted]`);
    expect((await notified(s, 1))[0].text).toContain('refused the login');
    account.password = IMAP_PASSWORD;

    const errorWith = async (url: string, hosts: string[] = []) => {
      await s.secret('IMAP', url, { hosts });
      return (await inbox.test()).error;
    };
    expect(await errorWith(account.url, ['imap.example.test'])).toContain(
      'may be sent only to imap.example.test',
    );
    expect(await errorWith('hunter2')).toMatch(
      /^In the secret IMAP, write an address such as imaps:\/\/user/,
    );
    expect(await errorWith(account.url)).toBeNull();
    await s.define([{ ...INBOX, folder: 'Invoices' }]);
    expect((await inbox.test()).error).toBe(
      'There is no folder "Invoices". Write its whole path, in the same upper and lower case as the server.',
    );

    const builder = await s.person('builder');
    const theirs = [
      { name: 'theirs', ...NOTHING },
      { ...INBOX, name: 'snoop', target: 'theirs' },
    ];
    await expect(s.define(theirs, builder.key)).rejects.toThrow(
      'only an admin can have a mailbox read with it',
    );

    await s.define([{ ...INBOX, message: '{{input.subject}}' }]);
    await inbox.look();
    expect([await inbox.inputs(), (await inbox.status()).problem]).toEqual([['Meanwhile'], null]);
  });

  it('is handed over only to one who can read it, and a message that was being read follows', async () => {
    const [s, account] = [await world.scene(), imap().account('leaver@example.test')];
    const [ada, grace] = await Promise.all([s.person('admin'), s.person('member'), addAccount(s, 'ops')]);
    const inbox = await new Inbox(world, s).open(account, NOTHING);
    await s.define([{ name: 'untrusted', ...NOTHING }], (await s.person('builder')).key);
    await s.define([{ ...INBOX, name: 'second', target: 'untrusted', folder: 'Other' }], ada.key);
    await s.define([{ ...INBOX, message: '{{input.subject}}' }], ada.key);
    const { holdings } = await s.gql(
      `{ holdings(userId: "${ada.userId}", handOver: { member: "${grace.email}" }) { name note heir { id } } }`,
    );
    expect(holdings).toContainEqual({
      name: 'mailbox/second',
      note: expect.stringContaining('cannot have mail read with the secret IMAP'),
      heir: null,
    });

    const read = hold(world.stack, 'message.read', s.workspaceId);
    await account.deliver(letter('Midway'));
    await inbox.ask();
    await read.reached();
    await s.gql(`mutation { removeMember(userId: "${ada.userId}", handOver: { account: "ops" }) }`);
    read.release();
    const [{ run }] = await inbox.look();
    expect([(await s.ended(run.id)).status, await actorOf(s, run.id)]).toEqual(['succeeded', 'ops']);
  });

  it('pauses when its owner loses the right to run the target, and does not refuse the message that was being read', async () => {
    const [s, account] = [await world.scene(), imap().account('barred@example.test')];
    const other = await s.person('member');
    const inbox = await new Inbox(world, s).open(account, NOTHING, { message: '{{input.subject}}' });
    const read = hold(world.stack, 'message.read', s.workspaceId);
    await account.deliver(letter('Midway'));
    await inbox.ask();
    await read.reached();
    await s.define([{ ...NOTHING, runnableBy: other.email }]);
    read.release();
    await until(async () => (await trigger(s, 'mailbox', 'inbox')).pauseReason?.includes('may run main'));
    expect(await inbox.log()).toEqual([]);
  });

  it('looks by itself, again after Temporal has lost its schedule, and catches up after a pause', async () => {
    const [s, account] = [await world.scene(), imap().account('timed@example.test')];
    const inbox = await new Inbox(world, s).open(account, NOTHING, {
      message: '{{input.subject}}',
      every: '5s',
    });
    const { id } = await setTrigger(s, 'pause', 'mailbox', 'inbox');
    await account.deliver(letter('While paused'));
    await expect(inbox.ask()).rejects.toThrow('is paused');
    const schedule = world.stack.temporal.schedule.getHandle(`${world.stack.taskQueue}-schedule-${id}`);
    await until(async () => (await schedule.describe().catch(() => undefined))?.state.paused);
    expect(await inbox.inputs()).toEqual([]);
    await setTrigger(s, 'resume', 'mailbox', 'inbox');
    await until(async () => (await inbox.inputs()).length > 0);

    await schedule.delete();
    await account.deliver(letter('By itself'));
    await until(async () => (await inbox.inputs()).length > 1);
    expect(await inbox.inputs()).toEqual(['While paused', 'By itself']);

    await inbox.look();
    const before = account.commands.length;
    await inbox.look();
    expect(account.commands.slice(before).filter((command) => command.startsWith('UID'))).toEqual([]);
    await s.gql('mutation { deleteDefinition(kind: mailbox, name: "inbox") }');
    await until(() =>
      schedule.describe().then(
        () => false,
        () => true,
      ),
    );
  });

  it('signs in with the token of a credential, and gets another when that is refused', async () => {
    const [s, account] = [await world.scene(), imap().account('oauth@example.test')];
    let issued = 0;
    const provider = await world.api(() => ({
      body: { access_token: `token-${++issued}`, token_type: 'Bearer', expires_in: 3600 },
    }));
    await s.secret('CLIENT', 'the-secret');
    const credential = {
      kind: 'credential',
      name: 'mail',
      type: 'oauth2',
      grant: 'clientCredentials',
      tokenUrl: `${provider.url}/token`,
    };
    await s.define([
      { ...credential, clientId: 'forge', clientSecret: { secret: 'CLIENT' }, hosts: ['127.0.0.1'] },
    ]);
    account.tokens.add('token-1');
    const login = { url: `imaps://${account.user}@127.0.0.1:${imap().port}`, auth: 'mail' };
    const inbox = await new Inbox(world, s).open(account, NOTHING, login);

    account.tokens = new Set(['token-2']);
    await account.deliver(letter('By token'));
    expect(await inbox.fail()).toContain('refused the login: Not with auth=Bearer [redacted]');
    expect(await inbox.look()).toMatchObject([{ outcome: 'accepted' }]);
  });
}
