import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOnPath, freePort } from '@forge/host';
import { startBackground } from '../support/background';
import { runFolder } from '../support/build';
import { PROXY_LOGIN } from '../support/proxy-server';
import { testThroughProxy } from './through-proxy';

testThroughProxy(async () => {
  const program = findOnPath('tinyproxy', process.env);
  if (!program) throw new Error('Install tinyproxy first. On Debian: apt-get install tinyproxy-bin');
  const { user, password } = PROXY_LOGIN;
  const port = await freePort();
  const settings = join(mkdtempSync(join(runFolder(), 'tinyproxy-')), 'tinyproxy.conf');
  writeFileSync(settings, `Listen 127.0.0.1\nPort ${port}\nLogLevel Info\nBasicAuth ${user} ${password}\n`);
  const proxy = startBackground(program, ['-d', '-c', settings], {});
  await proxy.waitFor(() => proxy.output().includes('Accepting connections'));
  return {
    url: `http://${user}:${password}@127.0.0.1:${port}`,
    seen: () =>
      [...proxy.output().matchAll(/Request \(file descriptor \d+\): (\S+ \S+)/g)].map(([, line]) => line!),
    close: async () => void (await proxy.kill()),
  };
});
