// `npm run reference`: writes the parts of the manual that come from the code.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@forge/domain';
import { MANUAL, outdatedPages } from './pages';

try {
  for (const [path, text] of outdatedPages()) {
    writeFileSync(join(MANUAL, path), text);
    console.log(`Wrote docs/${path}`);
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
