import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Environment, freePort } from '@forge/host';
import { type Installation, newcomerEnv, newInstallation, privateFolder } from '../launcher/installation';
import { type Background, startBackground } from '../support/background';
import { build, distPath, ROOT } from '../support/build';
import { type CommandResult, runCommand } from '../support/run-command';
import { until } from '../support/until';
import { isShown, readGuide } from './page';

/** A person repeats these until they see what the page shows. Any other command runs once. */
const ONLY_LOOKS = /^(forge (approvals|runs) list[^\n]*|curl -s \S+\/ledger|(alias [^\n]*\n)?forge doctor)$/;
/** Each look starts a process, which would slow what it waits for. */
const LOOK_AGAIN_MS = 1000;
/** Where a page has its reader put the id of the open approval. */
const ID = /(?<= )ID\b/;

/** What to do in the console: at the picture with this name, or before this command. */
export type InConsole = Record<string, () => Promise<unknown>>;

interface Arrival {
  preferredShopPort?: number;
  /** The folder of an installed package, to use in place of this test run's build. */
  installed?: string;
}

/** Someone who follows the guides word for word, in a folder that is laid out like a built clone. */
export class Reader {
  private launcher?: Background;
  private shop?: Background;

  private constructor(
    readonly forge: Installation,
    readonly shopPort: number,
    private readonly env: Environment,
  ) {}

  static async arrive(
    settings: Environment = {},
    { preferredShopPort, installed }: Arrival = {},
  ): Promise<Reader> {
    if (!installed) await build('api', 'worker', 'cli');
    const dist = installed ? join(installed, 'dist') : distPath();
    // The last guide saves its backup beside the clone.
    const cwd = join(privateFolder(), 'forge');
    mkdirSync(cwd);
    symlinkSync(dist, join(cwd, 'dist'));
    symlinkSync(join(installed ?? ROOT, 'examples'), join(cwd, 'examples'));
    writeFileSync(join(cwd, '.shell'), '');
    const forge = await newInstallation({
      cwd,
      env: settings,
      command: [process.execPath, join(dist, 'forge.js')],
    });
    const shopPort = await freePort(preferredShopPort);
    const ports = { FORGE_PORT: String(forge.port), SHOP_PORT: String(shopPort) };
    return new Reader(forge, shopPort, { ...newcomerEnv(), ...settings, ...ports, no_proxy: '127.0.0.1' });
  }

  async follow(guide: string, inConsole: InConsole = {}): Promise<void> {
    for (const instruction of readGuide(guide)) {
      await inConsole[instruction.is === 'command' ? instruction.text : instruction.name]?.();
      if (instruction.is === 'command') await this.type(instruction.text, instruction.shows);
      if (instruction.is === 'file')
        writeFileSync(join(this.forge.cwd, instruction.name), this.onOwnPorts(instruction.text));
    }
  }

  /** Throws if the command fails, or does not show this. */
  async type(written: string, expected = '…'): Promise<void> {
    const [command, shows] = [this.onOwnPorts(written), this.onOwnPorts(expected)];
    if (command === 'npm start') return this.startForge(shows);
    if (command.startsWith('node examples/')) return this.openShop(command, shows);

    const script = ID.test(command) ? command.replace(ID, await this.openApproval()) : command;
    let output = '';
    const attempt = async () => {
      const { status, stdout } = await this.shell(script);
      output = stdout;
      return status === 0 && isShown(shows, output);
    };
    const lookAgain = async () => (await attempt()) || sleep(LOOK_AGAIN_MS, false);
    const isRight = ONLY_LOOKS.test(command)
      ? await until(lookAgain, { timeoutMs: 60_000 }).catch(() => false)
      : await attempt();
    if (process.env.SHOW_GUIDES) process.stderr.write(`$ ${script}\n${output}\n`);
    if (!isRight) throw new Error(`$ ${script}\n${output}\nIt should succeed, and show:\n${shows}`);
  }

  /** Does what a browser does after Continue with: to the provider, and back with Forge's cookie. */
  async signOn(): Promise<void> {
    const get = (url: string, cookie = '') => fetch(url, { redirect: 'manual', headers: { cookie } });
    const leaving = await get(`${this.forge.url}/auth/oidc`);
    const returning = await get(leaving.headers.get('location')!);
    const cookies = leaving.headers.getSetCookie().map((cookie) => cookie.split(';')[0]);
    await get(returning.headers.get('location')!, cookies.join('; '));
  }

  async ledger(): Promise<string[]> {
    const text = await (await fetch(`http://127.0.0.1:${this.shopPort}/ledger`)).text();
    return text.startsWith('Nothing') ? [] : text.trim().split('\n');
  }

  async leave(): Promise<void> {
    await Promise.all([this.launcher?.kill(), this.shop?.kill()]);
  }

  private onOwnPorts(text: string): string {
    return text.replace(/(?<=127\.0\.0\.1:)4[78]00/g, (port) =>
      String(port === '4700' ? this.forge.port : this.shopPort),
    );
  }

  /** The terminal for commands, whose variables and aliases last from one script to the next. */
  private shell(script: string): Promise<CommandResult> {
    const before = 'exec 2>&1; shopt -s expand_aliases; . ./.shell; set -ae -o pipefail';
    const after = '{ export -p; alias -p; } > .shell';
    return runCommand('bash', ['-c', [before, script, after].join('\n')], {
      cwd: this.forge.cwd,
      env: this.env,
    });
  }

  /** Runs what `npm start` ends with. The launcher's own tests cover the install and the build before it. */
  private async startForge(shows: string): Promise<void> {
    await this.launcher?.kill();
    const launcher = (this.launcher = this.forge.spawn('start'));
    await launcher.waitFor(() => launcher.stdout().includes('Ctrl-C') && isShown(shows, launcher.output()));
  }

  private async openShop(command: string, shows: string): Promise<void> {
    const options = { cwd: this.forge.cwd, env: this.env };
    const shop = (this.shop = startBackground(process.execPath, command.split(' ').slice(1), options));
    await shop.waitFor(() => shop.output() && isShown(shows, shop.output()));
  }

  private async openApproval(): Promise<string> {
    const { approvals } = await this.forge.gql('{ approvals { nodes { id } } }');
    return approvals.nodes[0].id;
  }
}
