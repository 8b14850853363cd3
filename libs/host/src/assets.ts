import { join } from 'node:path';

type Asset =
  | 'console'
  | 'workflows.js'
  | 'examples'
  | 'api.js'
  | 'worker.js'
  | 'migrate.js'
  | 'upkeep.js'
  | 'reader.js'
  | 'code.js'
  | 'page.mjs'
  | 'document.mjs'
  | 'message.mjs'
  | 'chart.mjs';

/** Where a part of the build is. Every bundle sits at the top of `dist`, so this holds wherever that is installed. */
export function assetPath(asset: Asset): string {
  return join(__dirname, asset);
}
