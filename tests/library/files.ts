import { strToU8, zipSync, type Zippable } from 'fflate';
import { PDFDocument, PDFHexString, StandardFonts } from 'pdf-lib';

export function zipOf(files: Record<string, string | Zippable[string]>): Buffer {
  const entries = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === 'string' ? strToU8(content) : content,
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

/** A line that starts with `# ` is set in large letters. A page with no lines gets a drawing. */
export async function pdfOf(pages: string[][], { locked = false } = {}): Promise<Buffer> {
  const pdf = await PDFDocument.create();
  const font = await pdf.embedFont(StandardFonts.Helvetica);
  for (const lines of pages) {
    const page = pdf.addPage();
    if (lines.length === 0) page.drawCircle({ x: 300, y: 400, size: 200 });
    lines.forEach((line, at) =>
      page.drawText(line.replace(/^# /, ''), {
        font,
        x: 50,
        y: 780 - 18 * at,
        size: line.startsWith('# ') ? 16 : 11,
      }),
    );
  }
  if (locked) {
    const key = PDFHexString.of('ab'.repeat(32));
    pdf.context.trailerInfo.ID = pdf.context.obj([key, key]);
    pdf.context.trailerInfo.Encrypt = pdf.context.obj({
      Filter: 'Standard',
      V: 1,
      R: 2,
      O: key,
      U: key,
      P: -4,
    });
  }
  return Buffer.from(await pdf.save({ useObjectStreams: false }));
}

export const HANDBOOK = `# Handbook

## Refunds

A refund reaches the customer's card within five working days of approval.

## Shipping

Parcels leave the warehouse every weekday at four, and arrive in two days.

## Parking

Each car needs a permit from the front desk before it uses the garage.
`;

export const skillFile = (name: string, body = 'Be kind.') =>
  `---\nname: ${name}\ndescription: Use when: ${name} matters\n---\n\n${body}\n`;

/** In Claude Code's layout. */
export const PLUGIN = {
  'desk/.claude-plugin/plugin.json': JSON.stringify({
    name: 'desk',
    version: '1.0.0',
    description: 'The billing desk',
    license: 'MIT',
  }),
  'desk/agents/clerk.md':
    '---\r\nname: clerk\r\ndescription: Answers: politely\r\ntools: WebFetch, Bash\r\nskills: tone\r\n---\r\nYou are a clerk.\r\n',
  'desk/skills/tone/SKILL.md': skillFile('tone'),
  'desk/skills/tone/references/words.md': 'Say please.',
  'desk/skills/old/SKILL.md': skillFile('old'),
  'desk/hooks/hooks.json': '{}',
  'desk/commands/ship.md': 'Ship it',
  'desk/.mcp.json': JSON.stringify({ shell: { command: 'false' } }),
};
