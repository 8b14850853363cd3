/**
 * The files of one folder are named within it, as the command line names them. With anything beside it, they keep
 * the folder's name, so that 2023/policy.md and 2024/policy.md are two documents.
 */
export function withDocumentNames<Picked extends { path: string }>(
  picked: Picked[],
): (Picked & { name: string })[] {
  const folder = /^[^/]*\//.exec(picked[0]?.path ?? '')?.[0] ?? '';
  const skipped = picked.every(({ path }) => path.startsWith(folder)) ? folder.length : 0;
  return picked.map((each) => ({ ...each, name: each.path.slice(skipped) }));
}
