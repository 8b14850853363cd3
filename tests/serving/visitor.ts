import { randomUUID } from 'node:crypto';
import type { Scene } from '../support/scene';

export const SITE = 'https://shop.example.test/';

/** Defines the embed `help` of `main`, and returns what the API says of it. */
export async function defineEmbed(s: Scene, fields: object = {}, key?: string) {
  await s.define(
    [{ kind: 'embed', name: 'help', target: 'main', sites: ['*.example.test'], ...fields }],
    key,
  );
  return (await s.gql('{ definition(kind: embed, name: "help") { embed { key snippet problem } } }'))
    .definition.embed;
}

export function openFrame(url: string, key: string, referer: string | null = SITE): Promise<Response> {
  return fetch(`${url}/embed/${key}`, { headers: referer ? { referer } : {} });
}

/** Does what the frame does in a browser. */
export class Visitor {
  private readonly token = randomUUID();

  constructor(
    private readonly url: string,
    private readonly key: string,
    private readonly pass: string,
  ) {}

  static async arrive(url: string, key: string): Promise<Visitor> {
    return new Visitor(url, key, /data-pass="(.+?)"/.exec(await (await openFrame(url, key)).text())![1]!);
  }

  /** Someone else on the same site, perhaps by way of another replica. */
  another(url = this.url, pass = this.pass): Visitor {
    return new Visitor(url, this.key, pass);
  }

  call(path: string, body?: object): Promise<Response> {
    const headers = {
      'x-forge-visitor': this.token,
      'x-forge-pass': this.pass,
      'content-type': 'application/json',
    };
    return fetch(`${this.url}/embed/${this.key}/${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
  }

  async send(text: string, fields: object = {}) {
    const response = await this.call('messages', { text, id: randomUUID(), ...fields });
    const { id, errors } = (await response.json()) as any;
    return { status: response.status, id: id as string, notice: errors?.[0].message as string };
  }

  /** Every line of a reply's stream. */
  async hear(id: string): Promise<any[]> {
    return (await (await this.call(`replies/${id}`)).text())
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  async turns(): Promise<any[]> {
    return ((await (await this.call('chat')).json()) as any).turns;
  }

  /** The turn, once it has ended. */
  async ask(text: string, fields?: object) {
    await this.hear((await this.send(text, fields)).id);
    return (await this.turns()).at(-1);
  }
}
