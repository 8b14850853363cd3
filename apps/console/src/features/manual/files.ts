import { addressOfFile } from './addresses';

// The manual is part of the build, so it needs no internet and describes this very version. Each file loads when it is opened.
const TEXTS = import.meta.glob<string>(
  [
    '../../../../../docs/**/*.md',
    '../../../../../CHANGELOG.md',
    '../../../../../examples/README.md',
    '../../../../../examples/**/*.{yaml,sql,mjs}',
  ],
  { query: '?raw', import: 'default' },
);
const PICTURES = import.meta.glob<string>('../../../../../docs/images/*', {
  query: '?url',
  import: 'default',
  eager: true,
});

const fromTop = (path: string): string => path.replace(/^(\.\.\/)+/, '');

export interface ManualFile {
  file: string;
  text: string;
}

const loaders = new Map(
  Object.entries(TEXTS).map(([path, load]) => {
    const file = fromTop(path);
    return [addressOfFile(file), async (): Promise<ManualFile> => ({ file, text: await load() })];
  }),
);
const pictures = new Map(Object.entries(PICTURES).map(([path, url]) => [fromTop(path), url]));

export function hasPage(address: string): boolean {
  return loaders.has(address);
}

export async function loadPage(address: string): Promise<ManualFile | undefined> {
  return loaders.get(address)?.();
}

export function pictureUrl(file: string): string | undefined {
  return pictures.get(file);
}
