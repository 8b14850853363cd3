/** A page's address under /manual is its path under docs/, without `.md`. An example keeps its whole path. */
export function addressOfFile(file: string): string {
  if (file === 'CHANGELOG.md') return 'changelog';
  return file.replace(/^docs\//, '').replace(/(\/|^)README\.md$|\.md$|\/$/, '');
}

/** The file that a link in this page leads to, from the top of the repository. Undefined for another site. */
export function followLink(page: string, href: string): { file: string; anchor: string } | undefined {
  const { protocol, pathname, hash } = new URL(href, `file:///${page}`);
  return protocol === 'file:' ? { file: pathname.slice(1), anchor: hash.slice(1) } : undefined;
}

/** As GitHub names it, so that the manual's links work in both places. */
export function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');
}
