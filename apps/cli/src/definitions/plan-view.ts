import { aligned, type Cell } from '../terminal/table';
import { lines, type Style, styled, type Text } from '../terminal/text';
import type { PlanFragment, PlanItemFragment } from './definitions.generated';
import { labelOf } from './names';

const ACTIONS: Record<PlanItemFragment['action'], { planned: string; done: string; style: Style }> = {
  create: { planned: 'create', done: 'created', style: 'green' },
  update: { planned: 'update', done: 'updated', style: 'yellow' },
  unchanged: { planned: 'unchanged', done: 'unchanged', style: 'dim' },
  skip: { planned: 'skip', done: 'skipped', style: 'dim' },
};

const DIFF_STYLES: Partial<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'cyan' };

export function describeTrust({
  trusted,
  trustedVersion,
}: Pick<PlanItemFragment, 'trusted' | 'trustedVersion'>): string {
  if (trusted) return 'trusted';
  return trustedVersion ? `untrusted: runs keep v${trustedVersion}` : 'untrusted';
}

function rowOf(item: PlanItemFragment, tense: 'planned' | 'done'): Cell[] {
  const { action, baseVersion, version } = item;
  return [
    styled(ACTIONS[action].style, ACTIONS[action][tense]),
    labelOf(item),
    action === 'update' ? `v${baseVersion} → v${version}` : `v${version}`,
    action === 'skip'
      ? "the workspace's own is kept"
      : item.draft
        ? 'draft: not published'
        : describeTrust(item),
  ];
}

export function diffView(diff: string): Text {
  return lines(
    diff.split('\n').map((line, index) => {
      const style = index < 2 ? 'bold' : DIFF_STYLES[line.charAt(0)];
      return style ? styled(style, line) : line;
    }),
  );
}

export function plannedView({ items }: PlanFragment): Text {
  const diffs = items.filter(({ diff }) => diff !== '').map(({ diff }) => diffView(diff));
  return lines([...diffs, aligned(items.map((item) => rowOf(item, 'planned')))]);
}

export function savedView({ items }: PlanFragment): Text {
  const addresses = items
    .filter(({ url }) => url)
    .map((item) => `\nThe address of ${labelOf(item)}, shown only this once:\n${item.url}`);
  return lines([aligned(items.map((item) => rowOf(item, 'done'))), ...addresses]);
}
