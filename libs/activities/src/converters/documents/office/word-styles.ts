import { child, childrenOf, valueOf, type XmlElement } from '@forge/clients';

const MAX_ANCESTORS = 20;

/** A Word file's styles, each of which inherits what it does not set. */
export class WordStyles {
  private readonly byId: Map<string | undefined, XmlElement>;
  private readonly lineages = new Map<string, XmlElement[]>();

  constructor(part: XmlElement | undefined) {
    this.byId = new Map(childrenOf(part, 'style').map((style) => [style.attributes.styleId, style]));
  }

  /** The style, the one that it is based on, and so on. */
  lineage(id: string | undefined): XmlElement[] {
    if (id === undefined) return [];
    let styles = this.lineages.get(id);
    if (styles) return styles;
    this.lineages.set(id, (styles = []));
    for (let style = this.byId.get(id); style && styles.length < MAX_ANCESTORS;) {
      styles.push(style);
      style = this.byId.get(valueOf(style, 'basedOn') ?? '');
    }
    return styles;
  }

  /** From 1, or 0 for a paragraph that is no heading. */
  headingLevel(paragraph: XmlElement): number {
    const id = valueOf(paragraph, 'pPr', 'pStyle');
    for (const holder of [paragraph, ...this.lineage(id)]) {
      const outline = valueOf(holder, 'pPr', 'outlineLvl');
      if (outline) return Number(outline) < 9 ? Number(outline) + 1 : 0;
      const name = holder === paragraph ? id : valueOf(holder, 'name');
      const [named, level = '1'] = /^(?:heading ?([1-9])|title)$/i.exec(name ?? '') ?? [];
      if (named) return Number(level);
    }
    return 0;
  }
}

/** The nearest setting among an element and its styles. */
export function inherited(holders: XmlElement[], ...path: string[]): XmlElement | undefined {
  for (const holder of holders) {
    const found = child(holder, ...path);
    if (found) return found;
  }
  return undefined;
}
