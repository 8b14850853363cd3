import { CLIENT_SECRET, comeBack } from '../operations/oauth';
import { operator } from '../support/people';
import type { Stack } from '../support/stack';
import type { Client } from './client';
import { CUSTOMERS, definitions } from './definitions';
import type { MailboxEntry } from './evidence';
import type { Outside } from './outside';
import { define } from './traffic';

const LOOK_MS = 3000;

/** Sets the workspace up, and looks after its credential and its mailbox. */
export class Admin {
  readonly reconnections: number[] = [];
  private cookie = '';

  constructor(
    private readonly client: Client,
    private readonly stack: Stack,
    private readonly outside: Outside,
  ) {}

  async setUp(mailboxEveryMs: number): Promise<void> {
    const { client, outside } = this;
    const secrets = [
      { name: 'BOOKS', value: outside.books.relay.url },
      { name: 'IMAP', value: outside.postOffice.inbox.url },
      { name: 'CRM', value: CLIENT_SECRET, hosts: [outside.provider.host] },
    ];
    for (const input of secrets)
      await client.gql('mutation ($input: SetSecretInput!) { setSecret(input: $input) { name } }', { input });
    const { oauthRedirectUri } = await client.gql('{ oauthRedirectUri }');
    outside.provider.addClient({
      client_id: 'forge',
      client_secret: CLIENT_SECRET,
      redirect_uris: [oauthRedirectUri],
    });
    await client.gql(`mutation { changeMailRules(allow: ["${CUSTOMERS}"]) { domains } }`);
    // Forge's own alerts are no run's side effects.
    await client.gql('mutation { setPreference(key: "mail", value: false) }');
    await define(client, definitions(outside.addresses, mailboxEveryMs));
    this.cookie = (await operator(this.stack)).cookie;
    await this.connect();
  }

  /** A refresh token that is lost with its worker leaves the runs waiting until somebody signs in again. */
  async attend(): Promise<never> {
    for (;;) {
      await this.client.pause(LOOK_MS);
      if (await this.isConnected()) continue;
      this.reconnections.push(Date.now());
      await this.connect();
    }
  }

  /** Asks for a look. The function that it returns says whether all that is in the folder now has been dealt with. */
  async askForLook(): Promise<() => Promise<boolean>> {
    const askedAt = Date.now();
    await this.client.gql('mutation { pollMailbox(name: "inbox") }');
    return async () => {
      const { trigger } = await this.client.gql(
        '{ trigger(kind: mailbox, name: "inbox") { mailbox { lookedAt } } }',
      );
      return Date.parse(trigger.mailbox.lookedAt) > askedAt;
    };
  }

  async readMailboxLog(): Promise<MailboxEntry[]> {
    const all = await this.client.all('mailboxMessages', 'name: "inbox"', 'subject outcome run { id }');
    return all.map(({ subject, outcome, run }) => ({ ticket: subject, outcome, runId: run?.id ?? null }));
  }

  private async isConnected(): Promise<boolean> {
    const query = '{ definition(kind: credential, name: "crm") { credential { status } } }';
    return (await this.client.gql(query)).definition.credential.status === 'connected';
  }

  /** At the public address, where the provider sends the browser back. A fault on the way means starting over. */
  private connect(): Promise<void> {
    const { cookie } = this;
    return this.client.insist(async () => {
      const begun = await this.stack.gql('mutation { connectCredential(name: "crm") }', {}, { cookie });
      await comeBack(await this.outside.provider.authorize(begun.connectCredential), cookie);
      if (!(await this.isConnected())) throw new Error('The sign-in did not connect the credential.');
    });
  }
}
