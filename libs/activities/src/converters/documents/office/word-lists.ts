import { child, childrenOf, isOn, valueOf, type XmlElement } from '@forge/clients';
import { shownIn } from '@forge/domain';
import { numeral, type NumeralStyle } from '../numerals';
import { inherited, type WordStyles } from './word-styles';

const LEVELS = 9;
const NUMERALS: Record<string, NumeralStyle> = {
  lowerLetter: 'a',
  upperLetter: 'A',
  lowerRoman: 'i',
  upperRoman: 'I',
};

function spelled(number: number, format: string = ''): string {
  if (format === 'none') return '';
  return numeral(number, NUMERALS[format] ?? '1').padStart(format === 'decimalZero' ? 2 : 1, '0');
}

const atLevel = (elements: XmlElement[], level: number): XmlElement | undefined =>
  elements.find(({ attributes }) => Number(attributes.ilvl) === level);

/** Word stores no list's numbers, so they are counted here, paragraph by paragraph. */
export class WordLists {
  private readonly lists: Map<string | undefined, XmlElement>;
  private readonly patterns: Map<string | undefined, XmlElement>;
  /** Lists of one pattern count on from each other, unless one restarts. */
  private readonly counts = new Map<XmlElement, (number | undefined)[]>();
  private readonly restarted = new Set<XmlElement>();

  constructor(
    part: XmlElement | undefined,
    private readonly styles: WordStyles,
  ) {
    const byId = (name: string): Map<string | undefined, XmlElement> =>
      new Map(childrenOf(part, name).map((each) => [each.attributes[`${name}Id`], each]));
    this.lists = byId('num');
    this.patterns = byId('abstractNum');
  }

  /** Counts the paragraph, and returns what Word shows before it, such as "4.2(a)". */
  next(paragraph: XmlElement): { label: string; level: number } | undefined {
    const style = valueOf(paragraph, 'pPr', 'pStyle');
    const holders = [paragraph, ...this.styles.lineage(style)];
    const list = this.lists.get(valueOf(inherited(holders, 'pPr', 'numPr', 'numId')) ?? '');
    const pattern = this.patternOf(list);
    if (!list || !pattern) return undefined;
    const [levels, overrides] = [childrenOf(pattern, 'lvl'), childrenOf(list, 'lvlOverride')];
    const ruleOf = (at: number): XmlElement | undefined =>
      child(atLevel(overrides, at), 'lvl') ?? atLevel(levels, at);
    const startOf = (at: number): number =>
      Number(valueOf(atLevel(overrides, at), 'startOverride') ?? valueOf(ruleOf(at), 'start') ?? 1);
    const ofStyle = style && levels.find((each) => valueOf(each, 'pStyle') === style)?.attributes.ilvl;
    const level = Number(valueOf(inherited(holders, 'pPr', 'numPr', 'ilvl')) ?? ofStyle ?? 0);
    const rule = ruleOf(level);
    if (!rule || !(level >= 0 && level < LEVELS)) return undefined;

    const counts = this.counts.get(pattern) ?? [];
    this.counts.set(pattern, counts);
    const restart = child(atLevel(overrides, level), 'startOverride');
    if (restart && !this.restarted.has(restart)) {
      this.restarted.add(restart);
      counts[level] = undefined;
    }
    counts[level] = (counts[level] ?? startOf(level) - 1) + 1;
    for (let at = 0; at < LEVELS; at++) {
      if (at < level) counts[at] ??= startOf(at);
      if (at > level && level < Number(valueOf(ruleOf(at), 'lvlRestart') ?? LEVELS)) counts[at] = undefined;
    }

    const template = valueOf(rule, 'lvlText') ?? '';
    if (valueOf(rule, 'numFmt') === 'bullet') {
      const sign = shownIn(child(rule, 'rPr', 'rFonts')?.attributes.ascii, template);
      return { label: /^[☐☒☑✓✗]$/.test(sign) ? sign : '-', level };
    }
    const label = template.replace(/%([1-9])/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      const format = isOn(child(rule, 'isLgl')) ? 'decimal' : valueOf(ruleOf(at), 'numFmt');
      return spelled(counts[at] ?? startOf(at), format);
    });
    return { label, level };
  }

  private patternOf(list: XmlElement | undefined): XmlElement | undefined {
    const own = (of: XmlElement | undefined): XmlElement | undefined =>
      this.patterns.get(valueOf(of, 'abstractNumId') ?? '');
    const shared = this.styles.lineage(valueOf(own(list), 'numStyleLink'));
    return own(this.lists.get(valueOf(inherited(shared, 'pPr', 'numPr', 'numId')) ?? '')) ?? own(list);
  }
}
