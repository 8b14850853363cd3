import type { CssRule, DomDocument, DomElement } from './dom';

/** The properties that change what text says, by the name that a `Look` has for them. */
const PROPERTIES = {
  'text-decoration': 'decoration',
  'text-decoration-line': 'decoration',
  'vertical-align': 'align',
  'list-style': 'listStyle',
  'list-style-type': 'listStyle',
  display: 'display',
} as const;
type Look = Partial<Record<(typeof PROPERTIES)[keyof typeof PROPERTIES], string>>;

interface Rule {
  /** Undefined if the name that it is filed under is all of it. */
  selector: string | undefined;
  look: Look;
  weight: number;
}

/** Trying a selector is slow, and a page may have thousands for each of its elements. */
const MAX_TRIES = 100_000;
const DECLARATION = new RegExp(`(?<![\\w-])(${Object.keys(PROPERTIES).join('|')})\\s*:[^;}]*`, 'gi');

/** Parsing is slow, and a page can hold a whole framework's style sheet, of which little changes what text says. */
function withRulesThatMatter(css: string): string {
  return css.replace(/(?<=^|[{}])([^{}]*)\{([^{}]*)\}/g, (_, selectors: string, block: string) => {
    const declarations = block.match(DECLARATION);
    return declarations ? `${selectors}{${declarations.join(';')}}` : '';
  });
}

function lookOf(valueOf: (property: string) => string | undefined): Look {
  const look: Look = {};
  for (const [property, name] of Object.entries(PROPERTIES)) {
    const value = valueOf(property)?.replace('!important', '').trim().toLowerCase();
    if (value) look[name] = value;
  }
  return look;
}

export function inlineLook(element: DomElement): Look {
  const style = element.getAttribute('style')?.toLowerCase();
  if (!style) return {};
  const declared = new Map(style.split(';').map((each) => [each.split(':')[0]?.trim(), each.split(':')[1]]));
  return lookOf((property) => declared.get(property));
}

/** Of a rule for some screens only, only that it shows something counts, so that no text is lost by it. */
function* looksIn(
  rules: Iterable<CssRule>,
  isConditional: boolean,
): Generator<[selectors: string, look: Look]> {
  for (const { selectorText, style, media, cssRules } of rules) {
    if (selectorText && style) {
      const look = lookOf((property) => style.getPropertyValue(property));
      if (isConditional && look.display === 'none') delete look.display;
      if (Object.keys(look).length > 0) yield [selectorText, look];
    } else if (cssRules && media?.mediaText !== 'print')
      yield* looksIn(cssRules, isConditional || media !== undefined);
  }
}

/** What the page's own style sheets say of an element. Editors that export HTML put every look there. */
export function sheetLooks(document: DomDocument): (element: DomElement) => Look {
  const byName = new Map<string, Rule[]>();
  let order = 0;
  for (const element of document.querySelectorAll('style')) {
    if (element.getAttribute('media') === 'print') continue;
    element.textContent = withRulesThatMatter(element.textContent);
    for (const [selectors, look] of looksIn(element.sheet?.cssRules ?? [], false))
      for (const selector of selectors.split(',').map((each) => each.trim())) {
        // Those with a state, such as `:hover`, or for a `::before`, do not end in a name.
        const name = /(?:[.#]|^|[\s>+~])[\w-]+$/.exec(selector.slice(-200))?.[0].replace(/^[\s>+~]/, '');
        if (!name) continue;
        const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
        const specificity = 100 * count(/#/g) + 10 * count(/[.[:]/g) + count(/(^|[\s>+~])[a-z]/gi);
        const rules = byName.get(name) ?? [];
        byName.set(name, rules);
        rules.push({
          selector: selector === name ? undefined : selector,
          look,
          weight: specificity * 1e6 + order++,
        });
      }
  }

  let tries = 0;
  function applies({ selector }: Rule, element: DomElement): boolean {
    try {
      return selector === undefined || (tries++ < MAX_TRIES && element.matches(selector));
    } catch {
      // A browser passes over a selector that it does not know, too.
      return false;
    }
  }

  return (element) => {
    if (byName.size === 0) return {};
    const classes = (element.getAttribute('class') ?? '').split(/\s+/).map((name) => `.${name}`);
    return [element.nodeName.toLowerCase(), `#${element.getAttribute('id') ?? ''}`, ...classes]
      .flatMap((name) => byName.get(name) ?? [])
      .filter((rule) => applies(rule, element))
      .sort((a, b) => a.weight - b.weight)
      .reduce<Look>((look, rule) => Object.assign(look, rule.look), {});
  };
}
