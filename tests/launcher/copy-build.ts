// Takes the place of tools/build/main.ts in the clone that is packed, so that no application is built twice in a test run.
// It copies from the run's own build what an application's project.json lists as its outputs, as Nx's cache would.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const [app, built] = [process.argv[2]!, process.env.ALREADY_BUILT!];

if (app === 'sdk') {
  // The quickest is built for real, to show that the build works in a clone.
  execFileSync(process.execPath, ['--import=tsx', 'tools/build/real-main.ts', app], { stdio: 'inherit' });
} else {
  const { outputs } = JSON.parse(readFileSync(`apps/${app}/project.json`, 'utf8')).targets.build;
  for (const output of outputs.map((path: string) => basename(path))) {
    const matches = (name: string) =>
      output.endsWith('*') ? name.startsWith(output.slice(0, -1)) : name === output;
    for (const name of readdirSync(built).filter(matches))
      cpSync(join(built, name), join('dist', name), { recursive: true });
  }
}
