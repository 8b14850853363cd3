import { type Environment, findOnPath, isExecutable } from '@forge/host';

/** The shell is Chromium without the window around its pages, and takes half the time. */
const NAMES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
];

const MAC_APPS = [
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

/** The browser's full path, for Playwright's `executablePath`. */
export function findChromium(env: Environment = process.env): string {
  const named = env.FORGE_CHROMIUM;
  if (named) {
    if (isExecutable(named)) return named;
    throw new Error(`FORGE_CHROMIUM is ${named}, which is not a program.`);
  }
  const found = NAMES.map((name) => findOnPath(name, env)).find(Boolean) ?? MAC_APPS.find(isExecutable);
  if (found) return found;
  throw new Error(
    'The browser tests need Chromium or Chrome. Install one (on Debian: `sudo apt-get install chromium-headless-shell`), ' +
      'or set FORGE_CHROMIUM to its path.',
  );
}
