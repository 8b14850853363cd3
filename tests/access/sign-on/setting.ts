import { createSign, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { type MailServer, startMailServer } from '../../support/mail-server';
import { type OidcProvider, startOidcProvider } from '../../support/oidc-provider';
import { type Stack, startStack } from '../../support/stack';
import { until } from '../../support/until';

const CLIENT = { client_id: 'forge', client_secret: 'a secret: with~odd+signs' };
const TABLES = [
  'users',
  'sign_on_identities',
  'sessions',
  'memberships',
  'invitations',
  'claimed_groups',
  'audit_entries',
];

export const newSigningKey = () => generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;

const cookieOf = (response: Response, name: string) =>
  response.headers
    .getSetCookie()
    .find((cookie) => cookie.startsWith(name))
    ?.split(';')[0] ?? '';

/** Two APIs with a sign-on provider and a mail server. */
export class Setting {
  stack!: Stack;
  provider!: OidcProvider;
  mail!: MailServer;
  private readonly signingKey = newSigningKey();

  async open(): Promise<void> {
    this.mail = await startMailServer();
    this.provider = await startOidcProvider({
      accounts: {},
      scopes: ['groups'],
      configuration: { jwks: { keys: [{ ...this.signingKey.export({ format: 'jwk' }), kid: 'one' }] } },
    });
    const env = {
      FORGE_SMTP_URL: this.mail.url,
      FORGE_MAIL_FROM: 'forge@example.test',
      FORGE_OIDC_ISSUER: this.provider.url,
      FORGE_OIDC_CLIENT_ID: CLIENT.client_id,
      FORGE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      FORGE_OIDC_NAME: 'Acme ID',
      FORGE_OIDC_JOIN: '@staff.test=viewer, group:makers=builder, @lost.test=member:Nowhere',
    };
    this.stack = await startStack({ workers: 0, apis: 2, console: true, env });
    this.provider.addClient({ ...CLIENT, redirect_uris: [`${this.stack.url}/auth/oidc/callback`] });
  }

  async close(): Promise<void> {
    await Promise.all([this.stack?.stop(), this.provider?.close(), this.mail?.close()]);
  }

  /** Someone at the provider, whose subject is by default their address. */
  account(email: string, claims: object = {}, subject = email): string {
    this.provider.accounts[subject] = { email, email_verified: true, name: 'Ada Byron', ...claims };
    return subject;
  }

  async begin(next = '/runs') {
    const response = await fetch(`${this.stack.url}/auth/oidc?${new URLSearchParams({ next })}`, {
      redirect: 'manual',
    });
    return { url: new URL(response.headers.get('location')!), cookie: cookieOf(response, 'forge_sign_on') };
  }

  /** At the other replica than the one that began it. */
  async finish(back: URL, cookie: string, api = this.stack.apis[1]!.url) {
    const response = await fetch(api + back.pathname + back.search, {
      redirect: 'manual',
      headers: { cookie },
    });
    const location = response.headers.get('location') ?? `${response.status} ${await response.text()}`;
    const refused = new URL(location, api).searchParams.get('refused');
    return { location, refused, cookie: cookieOf(response, 'forge_session') };
  }

  async signOn(subject: string | null, { next = '/runs', session = '', api = this.stack.apis[1]!.url } = {}) {
    const { url, cookie } = await this.begin(next);
    return this.finish(await this.provider.authorize(url.href, subject), `${cookie}; ${session}`, api);
  }

  /** Has the provider's next ID token say something else, under a good signature unless a key is given. */
  alterNextToken(claims: object, key: KeyObject = this.signingKey): void {
    this.provider.afterToken = (answer) => {
      this.provider.afterToken = undefined;
      const [header, body] = answer.id_token.split('.');
      const altered = { ...JSON.parse(Buffer.from(body, 'base64url').toString()), ...claims };
      const signed = `${header}.${Buffer.from(JSON.stringify(altered)).toString('base64url')}`;
      answer.id_token = `${signed}.${createSign('RSA-SHA256').update(signed).sign(key, 'base64url')}`;
    };
  }

  inviteByMail(email: string) {
    const create = 'mutation ($input: CreateInvitationInput!) { createInvitation(input: $input) { url } }';
    return this.stack.gql(
      create,
      { input: { email, role: 'member' } },
      { headers: { 'idempotency-key': email } },
    );
  }

  async viewer(cookie: string, url?: string) {
    const query = '{ viewer { user { id name email } workspace { name role } } }';
    return (await this.stack.gql(query, {}, { cookie, url })).viewer;
  }

  /** All that a sign-on could change, once the mail that earlier tests caused has left. */
  async stored() {
    await until(async () => (await this.stack.sql('SELECT FROM account_mails')).length === 0);
    return Promise.all(TABLES.map((table) => this.stack.sql(`SELECT t::text FROM ${table} t ORDER BY 1`)));
  }

  async audited(userId: string): Promise<string[]> {
    const sql = 'SELECT action FROM audit_entries WHERE actor_id = $1 ORDER BY created_at';
    return (await this.stack.sql(sql, [userId])).map(({ action }) => action);
  }

  /** The link in the address's mail with that number, among those that lead to the path. */
  async mailedLink(email: string, path: string, number = 1): Promise<URL> {
    const links = () =>
      this.mail
        .to(email)
        .map(({ text }) => new URL(/Open in Forge: (\S+)/.exec(text!)![1]!))
        .filter(({ pathname }) => pathname === path);
    return until(() => links()[number - 1]);
  }
}
