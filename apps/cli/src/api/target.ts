import {
  agentFor,
  type Environment,
  HostError,
  loadProxies,
  readApiUrl,
  readEnvironment,
  readOperatorKey,
  resolveHome,
} from '@forge/host';
import { baseUrlOf, isKey, type Target } from '@forge/sdk';

function readUrl(text: string): string {
  const url = baseUrlOf(text);
  if (url) return url;
  throw new HostError('FORGE_URL must be an http:// or https:// address, such as http://127.0.0.1:4700.');
}

function isSameServer(a: string, b: string): boolean {
  const canonical = (url: string): string => readUrl(url).replace(/\/\/localhost(?=[:/]|$)/, '//127.0.0.1');
  return canonical(a) === canonical(b);
}

/** The server that a command talks to, and as whom. */
export async function resolveTarget(env: Environment = readEnvironment()): Promise<Target> {
  const home = resolveHome(env);
  const [givenUrl, givenKey] = [env.FORGE_URL?.trim(), env.FORGE_API_KEY?.trim()];
  const homeUrl = givenUrl && givenKey ? undefined : readApiUrl(home);
  const url = givenUrl ? readUrl(givenUrl) : homeUrl;
  if (!url) {
    throw new HostError(
      `Forge has not been started in ${home}. Run \`forge start\`, set FORGE_HOME to the folder of an ` +
        'installation, or set FORGE_URL and FORGE_API_KEY.',
    );
  }
  const ifUnreachable = givenUrl
    ? 'Check FORGE_URL, and that Forge is running.'
    : 'Start it with `forge start`.';
  // The home's own API is on this machine, whatever address it listens on.
  const agent = await agentFor(new URL(url), givenUrl ? loadProxies(env) : { except: [] });

  if (givenKey) {
    if (!isKey(givenKey)) throw new HostError('FORGE_API_KEY holds a space or a character that no key has.');
    const ifKeyRefused = 'FORGE_API_KEY is mistyped, revoked, or belongs to another installation.';
    return { url, key: givenKey, agent, ifUnreachable, ifKeyRefused };
  }
  // The operator's key goes to its own installation and to no other.
  const key = homeUrl && isSameServer(url, homeUrl) ? readOperatorKey(home) : undefined;
  if (!key) {
    throw new HostError(
      givenUrl
        ? `Set FORGE_API_KEY to a key for ${url}. \`forge keys create\` makes one.`
        : `${home} holds no operator key. Wait until \`forge start\` is ready, or set FORGE_API_KEY.`,
    );
  }
  const ifKeyRefused = `The operator key in ${home} is revoked or belongs to another installation. Set FORGE_API_KEY.`;
  return { url, key, agent, ifUnreachable, ifKeyRefused };
}
