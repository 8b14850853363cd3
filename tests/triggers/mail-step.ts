import { inImapFolder, MailRefused, sendWholeMail } from '@forge/clients';
import { readImapAddress } from '@forge/domain';
import { Library } from '../library/library';
import { replay } from '../library/replaying';
import { makeCertificate, readCertificate } from '../support/tls-front';
import { startImapServer } from '../support/imap-server';
import { type MailServer, startMailServer } from '../support/mail-server';
import type { World } from '../support/world';
import { changeMailRules } from './mail-helpers';

const it = test.concurrent;
const SEND = { id: 'send', mail: { to: '{{input.to}}', subject: 'Hello', text: 'Hi' } };

export function mailStepTests(world: World, mail: () => MailServer): void {
  async function allowing(...allow: string[]) {
    const s = await world.scene();
    await changeMailRules(s, { allow });
    return s;
  }

  it('sends what was approved, once and over TLS, and lets no text add a header or a recipient', async () => {
    const s = await allowing('Sent.Test', 'one@other.test');
    const step = {
      to: '{{input.to}}',
      cc: 'B@sent.test',
      bcc: 'one@other.test',
      subject: '{{input.subject}}',
      text: '{{input.text}}',
    };
    const subject = 'Paid =?utf-8?Q?twice?=\r\nBcc: spy@sent.test';
    const text = 'Grüße\r\n.\r\nRCPT TO:<spy@sent.test>';
    const id = await s.begin(
      { steps: [{ id: 'send', mail: step, approval: true }] },
      { input: { to: ['"spy@evil.test, Al" <a@sent.test>; b@sent.test'], subject, text } },
    );
    const [approval] = await s.pending(id);
    const shown = {
      to: ['a@sent.test', 'b@sent.test'],
      bcc: ['one@other.test'],
      subject: subject.replace('\r\n', ' '),
      text,
    };
    expect(approval.previews).toEqual([{ mail: shown }]);
    expect(mail().to('a@sent.test')).toEqual([]);
    await s.decide(approval.id, 'approve');
    const run = await s.ended(id);
    const sent = mail().to('a@sent.test');
    expect(sent).toMatchObject([
      {
        secure: true,
        recipients: [...shown.to, ...shown.bcc],
        subject: shown.subject,
        messageId: run.output.messageId,
      },
    ]);
    expect([sent[0]!.text!.trimEnd(), sent[0]!.headers.has('bcc')]).toEqual([
      text.replaceAll('\r', ''),
      false,
    ]);

    expect(await s.gql('{ mailSenders { name } }')).toEqual({ mailSenders: [{ name: 'main' }] });
    expect((await s.gql('mutation { testMailServer { error } }')).testMailServer.error).toBeNull();
  });

  it('sends nowhere at first, nowhere that is not allowed now, and not for an untrusted run', async () => {
    const s = await world.scene();
    const errorOf = async (to: unknown, args: object = {}) =>
      (await s.ended(await s.start({ input: { to }, ...args }))).error;
    await s.define([{ steps: [SEND] }, { name: 'asks', steps: [{ ...SEND, approval: true }] }]);
    expect(await errorOf('a@rules.test')).toEqual({
      code: 'not_allowed',
      message: expect.stringContaining('forge mail allow rules.test'),
    });
    await Promise.all(['rules.test', 'gone.test'].map((domain) => changeMailRules(s, { allow: [domain] })));
    await expect(changeMailRules(s, { allow: ['https://rules.test'] })).rejects.toThrow('is not a domain');
    expect((await errorOf(['a@rules.test', 'b@sub.rules.test'])).message).toContain(
      'Mail may not go to b@sub.rules.test,',
    );
    expect((await errorOf('a@rules.test\r\nBcc: b@rules.test')).code).toBe('bad_value');

    const waiting = await s.start({ name: 'asks', input: { to: 'a@gone.test' } });
    await s.pending(waiting);
    expect((await changeMailRules(s, { disallow: ['gone.test'] })).domains).toEqual(['rules.test']);
    await s.decideNext(waiting);
    expect((await s.ended(waiting)).error.code).toBe('not_allowed');

    await s.define([{ name: 'theirs', steps: [SEND] }], (await s.person('builder')).key);
    expect((await errorOf('a@rules.test', { name: 'theirs' })).message).toContain(
      'Untrusted runs may not send mail',
    );
    expect(mail().mails.filter(({ recipients }) => /(rules|gone)\.test/.test(recipients.join()))).toEqual([]);
    const { stdout } = await world.stack.cli(['mail', 'untrusted', 'on', '--json'], {
      env: { FORGE_API_KEY: s.key },
    });
    expect(JSON.parse(stdout)).toMatchObject({ domains: ['rules.test'], allowUntrusted: true });
    expect(await errorOf('a@rules.test', { name: 'theirs' })).toBeNull();
  });

  it('goes to all of its recipients or to none, and asks when it cannot know', async () => {
    const s = await allowing('faults.test');
    const at = (name: string) => `${name}@faults.test`;
    mail().refusals.set(at('nobody'), [550]).set(at('busy'), [451]);
    mail().mishaps.set(at('spam'), [554]).set(at('before'), ['cutBefore']).set(at('after'), ['cutAfter']);
    await s.define([{ steps: [SEND] }]);
    const lists = [['first', 'nobody'], ['second', 'busy'], ['spam'], ['before'], ['after']];
    const ids = await Promise.all(lists.map((names) => s.start({ input: { to: names.map(at) } })));
    const [question] = await s.pending(ids[4]!);
    expect(question.kind).toBe('unknownOutcome');
    await s.decide(question.id, 'takeAsDone');

    const runs = await Promise.all(ids.map((id) => s.ended(id)));
    expect(runs.map(({ error }) => error)).toEqual([
      {
        code: 'mail_error',
        message: expect.stringContaining(
          'refused nobody@faults.test (550 Not now). The mail went to nobody.',
        ),
      },
      null,
      { code: 'mail_error', message: expect.stringContaining('554 Not this one') },
      null,
      null,
    ]);
    const copies = () => lists.flat().map((name) => mail().to(at(name)).length);
    expect(copies()).toEqual([0, 0, 1, 1, 0, 1, 1]);
    expect((await s.ended(await s.retry(ids[0]!))).status).toBe('succeeded');
    expect(copies()).toEqual([1, 1, 1, 1, 0, 1, 1]);
  });

  it('is sent as an undo, and not in an evaluation', async () => {
    const s = await allowing('undo.test');
    const undo = {
      mail: { to: '{{input}}', inReplyTo: '{{output.messageId}}', subject: 'Ignore that', text: 'Sorry' },
    };
    const stop = { if: 'true', status: 'failed' };
    const send = { id: 'send', mail: { to: '{{input}}', subject: 'Booked', text: 'Done' }, undo };
    const run = await s.run(
      { steps: [send, { id: 'fail', set: { a: '1' }, stop }] },
      { input: 'real@undo.test' },
    );
    expect((await s.cleanedUp(run.id)).status).toBe('succeeded');
    const [booked, sorry] = mail().to('real@undo.test');
    expect(sorry).toMatchObject({ subject: 'Ignore that', inReplyTo: booked!.messageId });

    const { cases } = await new Library(s).evaluate({
      scorers: 'exact',
      cases: [{ input: 'case@undo.test', expected: 'x' }],
    });
    expect(await s.cleanedUp(cases[0].runId)).toMatchObject({ status: 'succeeded', path: ['send.undo'] });
    expect(mail().to('case@undo.test')).toEqual([]);
  });

  it('sends nothing in a replay, and reports a mail that is changed or new', async () => {
    const s = await allowing('replay.test');
    const send = { ...SEND, undo: { mail: { ...SEND.mail, subject: 'Sorry' } } };
    const fail = {
      id: 'fail',
      set: { sent: 'steps.send.messageId' },
      stop: { status: 'failed', reason: 'No' },
    };
    const id = await s.begin({ steps: [send, fail] }, { input: { to: 'a@replay.test' } });
    await s.ended(id);
    await s.cleanedUp(id);
    expect((await replay(s)).said).toEqual([[]]);

    const copy = { id: 'copy', mail: { ...SEND.mail, to: 'b@replay.test', subject: 'Copy' } };
    await s.define([{ steps: [{ ...send, mail: { ...SEND.mail, text: 'Dear' } }, copy, fail] }]);
    expect((await replay(s)).runs[0].differences).toMatchObject([
      { kind: 'effect', summary: expect.stringContaining('would now') },
      { kind: 'arguments', fields: [{ before: 'Hi', after: 'Dear' }] },
      { kind: 'noAnswer' },
    ]);
    expect(['a', 'b'].map((user) => mail().to(`${user}@replay.test`).length)).toEqual([2, 0]);
  });

  it('speaks TLS from the first byte too, and gives no password to a server that it cannot believe or may not reach', async () => {
    const certificate = makeCertificate();
    const [smtps, imap] = await Promise.all([
      startMailServer(certificate, 'smtps'),
      startImapServer(certificate),
    ]);
    const { signal } = new AbortController();
    const send = (url: string) =>
      sendWholeMail(
        { url, from: 'forge@example.test' },
        { id: '1', to: ['a@tls.test'], subject: 'Hi', text: 'Hi', attachments: [] },
        signal,
      );
    const trusting = `${smtps.url}?tls.ca=${encodeURIComponent(readCertificate(certificate).cert.toString())}`;
    const account = imap.account('tls@example.test');
    const open = (url: string, allowed: string[]) =>
      inImapFolder({ ...readImapAddress(url), folder: 'INBOX', allowed }, signal, async () => 'opened');
    try {
      await expect(send(smtps.url)).rejects.toMatchObject({
        sent: false,
        message: expect.stringContaining('certificate'),
      });
      await expect(send(trusting.replace('p%40ss', 'wrong'))).rejects.toThrow(MailRefused);
      expect(await send(trusting)).toBe('<forge.1@example.test>');
      expect(smtps.mails).toMatchObject([{ secure: true }]);

      await expect(open(account.url, ['127.0.0.1'])).rejects.toThrow(
        'gave no encrypted connection, so Forge did not sign in',
      );
      await expect(open(account.url.replace('imap:', 'imaps:'), ['127.0.0.1'])).rejects.toThrow(
        'write imap:// in place of',
      );
      for (const url of [account.url, account.url.replace('127.0.0.1', 'localhost')])
        await expect(open(url, [])).rejects.toThrow('is a private or loopback address');
      expect(account.commands).toEqual([]);
    } finally {
      imap.close();
      await smtps.close();
    }
  });
}
