import { child, childrenOf, descendants, isOn, valueOf, type XmlElement } from '@forge/clients';
import { shownIn, type Span, tickBox } from '@forge/domain';
import { equationText } from './equation';
import { inherited, type WordStyles } from './word-styles';

/** Reads what a run holds besides text, such as a note's mark or a drawing, and returns what stands in the line. */
type ReadOther = (element: XmlElement) => string;

/** Tracked deletions, settings, and the reading that is printed above Japanese. */
const UNSEEN = new Set(['del', 'moveFrom', 'pPr', 'sdtPr', 'sdtEndPr', 'rt']);
const SIGNS: Record<string, string> = { tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' };
const SCRIPTS: Record<string, Span['script']> = { superscript: 'super', subscript: 'sub' };
/** In half points. Less is only an adjustment. */
const RAISED = 4;

function formFieldText(data: XmlElement | undefined): string {
  const [box, list] = [child(data, 'checkBox'), child(data, 'ddList')];
  if (box) return tickBox(isOn(child(box, 'checked') ?? child(box, 'default')));
  const chosen = Number(valueOf(list, 'result') ?? valueOf(list, 'default') ?? 0);
  return valueOf(childrenOf(list, 'listEntry')[chosen]) ?? '';
}

function signOf({ attributes: { font, char = '' } }: XmlElement): string {
  const code = parseInt(char, 16);
  return code > 0 && code <= 0x10ffff ? shownIn(font, String.fromCodePoint(code)) : '';
}

/** The text of one paragraph, as Word shows it with every tracked change accepted. */
export function spansOf(paragraph: XmlElement, styles: WordStyles, readOther: ReadOther): Span[] {
  const spans: Span[] = [];
  const paragraphStyles = styles.lineage(valueOf(paragraph, 'pPr', 'pStyle'));
  /** For each field that is open, whether its result has begun. What comes before that is its code. */
  const fields: boolean[] = [];

  function readRun(run: XmlElement): void {
    const holders = [run, ...styles.lineage(valueOf(run, 'rPr', 'rStyle')), ...paragraphStyles];
    const look = (name: string): XmlElement | undefined => inherited(holders, 'rPr', name);
    const hidden = isOn(look('vanish'));
    const struck = isOn(look('strike')) || isOn(look('dstrike'));
    const rise = Number(valueOf(run, 'rPr', 'position') ?? 0);
    const script = SCRIPTS[valueOf(look('vertAlign')) ?? ''];
    for (const element of run.children) {
      const { name, attributes, text } = element;
      if (name === 'fldChar') {
        if (attributes.fldCharType === 'end') fields.pop();
        else if (attributes.fldCharType === 'separate') fields.splice(-1, 1, true);
        else fields.push(false);
        if (!hidden) spans.push({ text: formFieldText(child(element, 'ffData')) });
      } else if (hidden || fields.at(-1) === false || name === 'rPr') continue;
      else if (name === 't') {
        const isRaised = rise >= RAISED && /^\d{1,3}$/.test(text);
        const shown = shownIn(look('rFonts')?.attributes.ascii, text);
        spans.push({ text: shown, struck, script: isRaised ? 'super' : script });
      } else if (name === 'sym' || name === 'symEx') spans.push({ text: signOf(element), struck });
      else if (name === 'ruby') read(element);
      else spans.push({ text: SIGNS[name] ?? readOther(element) });
    }
  }

  function read(element: XmlElement): void {
    const box = element.name === 'sdt' && child(element, 'sdtPr', 'checkbox');
    if (box) spans.push({ text: tickBox(isOn(child(box, 'checked'))) });
    else if (element.name === 'r') readRun(element);
    else if (element.name === 'oMath') spans.push({ text: equationText(element) });
    else if (element.name === 'oMathPara')
      spans.push({ text: descendants(element, 'oMath').map(equationText).join('\n') });
    else if (!UNSEEN.has(element.name)) element.children.forEach(read);
  }

  read(paragraph);
  return spans;
}
