import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '@forge/host';
import { type HttpServer, type Received, type Reply, startHttpServer } from '../../support/http-server';
import { type McpTestServer, startMcpServer } from '../../support/mcp-server';
import { type ModelServer, startModelServer } from '../../support/model-server';
import { type OidcProvider, startOidcProvider } from '../../support/oidc-provider';
import { gate } from '../../support/world';
import type { Addresses } from '../definitions';
import type { Args, Effect, Evidence, ModelEntry, Refresh } from '../evidence';
import { type Dice, inTurn, type Order, type Wave } from '../plan';
import { argsOfBody, ticketOf } from '../refs';
import { Books, CUTS } from './books';
import { Model } from './model';
import { PostOffice } from './post-office';

const TOKEN_SECONDS = 60;
/** In the words of a Postgres driver, which Forge must not take for an outage of its own. */
const REFUSAL = { status: 409, body: 'Connection terminated unexpectedly, and the hold is already released' };

/** Keeps calls unanswered, so that a fault is sure to land on work in flight. */
interface Hold {
  caught?: ModelEntry;
  release(): Promise<void>;
}

type Logs = Pick<Evidence, 'modelLog' | 'effects' | 'deliveries' | 'refreshes' | 'refusals' | 'mishaps'>;

/** All the servers that runs act on. Each keeps a log of its own. */
export class Outside {
  readonly model: Model;
  books!: Books;
  postOffice!: PostOffice;
  provider!: OidcProvider;
  /** By ref. Each runs once, before the first such effect is answered. */
  readonly onEffect = new Map<string, () => unknown>();
  onDispatch?: (issueId: string, runId: string) => void;
  private modelServer!: ModelServer;
  private shop!: McpTestServer;
  private receiver!: HttpServer;
  private readonly orders: Map<string, Order>;
  private readonly effects: Effect[] = [];
  private readonly firstEffects = new Map<string, Effect>();
  private readonly refreshes: Refresh[] = [];
  private readonly refusedOnce = new Set<string>();
  private readonly refusals: Args[] = [];
  private readonly firstRuns = new Map<string, string | undefined>();
  private holding?: { released: Promise<void>; catchesRefreshes: boolean };

  constructor(
    private readonly dice: Dice,
    orders: Order[],
  ) {
    this.orders = new Map(orders.map((order) => [order.ticket, order]));
    this.model = new Model(dice, this.orders);
  }

  async open(): Promise<void> {
    const effect = (args: Args) => this.carryOut({ ...args, via: 'tool', at: Date.now() });
    this.modelServer = await startModelServer((request) => this.model.answer(request));
    this.shop = await startMcpServer({
      lookup: { handler: () => 'found', readOnly: true },
      ...{ pay: effect, repay: effect, ship: effect, refund: effect },
    });
    this.receiver = await startHttpServer((request) => this.receive(request));
    this.books = await Books.open();
    this.postOffice = await PostOffice.open((mail) => this.carryOut(mail));
    this.provider = await startOidcProvider();
    this.provider.tokenSeconds = TOKEN_SECONDS;
    this.provider.afterToken = () => this.noteRefresh();
  }

  get addresses(): Addresses {
    return { shop: this.shop.url, receiver: this.receiver.url, provider: this.provider };
  }

  /** Forge's settings for reaching these servers, and no others. */
  get settings(): Environment {
    const { receiver, provider, books, postOffice } = this;
    const hosts = [
      receiver.host,
      provider.host,
      new URL(books.relay.url).host,
      `127.0.0.1:${postOffice.imap.port}`,
    ];
    return {
      FORGE_AI_BASE_URL: this.modelServer.url,
      FORGE_OUTBOUND_ALLOW: hosts.join(),
      FORGE_SMTP_URL: postOffice.smtp.url,
      FORGE_MAIL_FROM: 'forge@example.test',
    };
  }

  get awaitsModelCall(): boolean {
    return this.model.catchNext !== undefined;
  }

  /** Sets up the mishap that the order is to meet. */
  prepareFor(order: Order): void {
    if (order.kind === 'ledger') this.books.cut(inTurn(CUTS, order));
    if (order.kind === 'letter') this.postOffice.planMishap(order);
  }

  /** Side effects are carried out at once, and answered on release. So is the next model call. Commits wait. */
  async hold({ catchesRefreshes }: Wave): Promise<Hold> {
    const released = gate();
    this.holding = { released, catchesRefreshes };
    const hold: Hold = {
      release: async () => {
        this.holding = undefined;
        released.open();
        await this.books.releaseCommits();
      },
    };
    this.model.catchNext = (entry) => ((hold.caught = entry), released);
    await this.books.holdCommits();
    return hold;
  }

  /** Resolves once a server other than the database has carried it out. */
  async arrivalOf(ref: string): Promise<void> {
    if (!this.firstEffects.has(ref)) await new Promise<void>((arrived) => this.onEffect.set(ref, arrived));
  }

  /** What a person finds who looks in the other system. */
  async lookUp(ref: string): Promise<Effect | undefined> {
    return this.firstEffects.get(ref) ?? (await this.books.find(ref));
  }

  async logs(): Promise<Logs> {
    const { books, postOffice, refreshes, refusals } = this;
    return {
      modelLog: this.model.log,
      effects: [...this.effects, ...(await books.rows())].sort((a, b) => a.at - b.at),
      deliveries: postOffice.deliveries,
      refreshes,
      refusals,
      mishaps: [...books.cutsMet, ...postOffice.mishapsMet],
    };
  }

  async close(): Promise<void> {
    const servers = [this.modelServer, this.shop, this.receiver, this.books, this.postOffice, this.provider];
    await Promise.all(servers.map(async (server) => server?.close()));
  }

  /** The provider has rotated the token by now, so a worker that dies while this waits loses the new one. */
  private async noteRefresh(): Promise<void> {
    const { grant, params } = this.provider.tokenRequests.at(-1)!;
    if (grant !== 'refresh_token') return;
    this.refreshes.push({ token: params.refresh_token, at: Date.now() });
    if (this.holding?.catchesRefreshes) await this.holding.released;
  }

  /** Unless it turns a token or a claim away, it acts first, whatever it then answers. */
  private async receive({ path, body, headers }: Received): Promise<Reply> {
    // A sender that is killed can leave a request without its body.
    if (!body) return { status: 400 };
    const args = argsOfBody(body);
    if (path === '/sync' && !(await this.takesToken(args.ref, headers.authorization))) return { status: 401 };
    const order = this.orders.get(ticketOf(args.ref));
    if (path === '/file' && !order?.lateStatus && this.refusesClaim(args)) return REFUSAL;
    const lateStatus = this.firstEffects.has(args.ref) ? undefined : order?.lateStatus;
    const { data } = JSON.parse(body);
    if (data) this.onDispatch?.(data.issue.id, data.runId);
    await this.carryOut({ ...args, via: 'http', at: Date.now(), lateStatus });
    return { status: lateStatus ?? 202 };
  }

  /** Only a retry, which is another run, gets through. */
  private refusesClaim(args: Args): boolean {
    if (!this.firstRuns.has(args.ref)) this.firstRuns.set(args.ref, args.run);
    const refuses = this.firstRuns.get(args.ref) === args.run;
    if (refuses) this.refusals.push(args);
    return refuses;
  }

  /** Each call's first try is turned away, so that each needs a refresh. */
  private async takesToken(ref: string, authorization?: string): Promise<boolean> {
    const isFirst = !this.refusedOnce.has(ref);
    this.refusedOnce.add(ref);
    return !isFirst && (await this.provider.check(authorization)) !== undefined;
  }

  private async carryOut(effect: Effect): Promise<string> {
    const { ref } = effect;
    this.effects.push(effect);
    if (!this.firstEffects.has(ref)) {
      this.firstEffects.set(ref, effect);
      await this.onEffect.get(ref)?.();
    }
    await sleep(this.dice(ref) * 300);
    await this.holding?.released;
    return 'done';
  }
}
