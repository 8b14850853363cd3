import { cliFor, folderWith } from '../../cli/helpers';
import { docx, paragraph, pptx, shape, xlsx } from '../../support/documents/office';
import { japanese, pdf, picture, rows, text } from '../../support/documents/pdf';
import { until } from '../../support/until';
import { gate, type World } from '../../support/world';
import { HANDBOOK, pdfOf } from '../files';
import { embedder, embeddedBy, open } from './helpers';

export function ingestion(world: World): void {
  it.concurrent(
    'reads each format into passages under their headings, and fails each unreadable file alone',
    async () => {
      const { library } = await open(world);
      const documents = await library.fill({
        'handbook.md': HANDBOOK,
        'notes.TXT': '\uFEFFThe boiler is serviced in March.\r\n',
        'page.html':
          '<nav>Menu</nav><script>secret()</script><h1>Office</h1><p>Visitors sign the <a href="/x">guest_book</a>.</p>',
        'terms.pdf': await pdfOf([
          ['# Terms', 'These terms bind both parties from the day of signing.'],
          ['# Warranty', 'The warranty lasts for three years after delivery.'],
        ]),
        'leave.docx': docx(
          paragraph('Leave', '<w:pStyle w:val="Heading1"/>') +
            paragraph('Everyone has thirty days of holiday.'),
        ),
        'rates.xlsx': xlsx([
          {
            name: 'Rates',
            rows: [
              ['Carrier', 'From', 'Discount'],
              ['Seaway', { value: 46402, format: 14 }, { value: 0.15, format: 9 }],
            ],
          },
        ]),
        'deck.pptx': pptx([{ shapes: shape('Launch', 'title') + shape('We open in Porto.') }]),
        'accents.md': 'Send your résumé to the Zürich office.',
        'korean.md': '환불은 영업일 기준 오일 안에 처리됩니다.',
        'broken-words.pdf': await pdf(
          rows([['Ask for reim-'], ['bursement of a sub-'], ['contractor.']], [72], 760, 14),
          japanese('95d48be082cd8cdc93fa'),
        ),
        'prices.csv': 'Price list\n\nItem;Price\nKettle;19,90\nToaster;24,50\n',
        'scan.pdf': await pdfOf([[]]),
        'stamped.pdf': await pdf(text('A cover that someone has typed', 72, 700), picture(), picture()),
        'indexed.csv': ',name,colour\n0,Teapot,blue\n1,Saucer,green',
        'locked.pdf': await pdfOf([['Hidden']], { locked: true }),
        'broken.pdf': '%PDF-1.7 and then nothing',
        'broken.docx': 'not a zip',
        'latin.txt': Buffer.from('caf\xe9', 'latin1'),
        'blank.md': ' \n',
      });
      const errors = Object.values(documents)
        .filter(({ status }) => status === 'failed')
        .map(({ name, error }) => [name, error]);
      expect(Object.fromEntries(errors)).toEqual({
        'scan.pdf': expect.stringContaining('probably a scan'),
        'locked.pdf': expect.stringContaining('password'),
        'broken.pdf': expect.stringContaining('cannot be read as a PDF'),
        'broken.docx': expect.stringContaining('cannot be read as a DOCX'),
        'latin.txt': expect.stringContaining('UTF-8'),
        'blank.md': 'It has no text.',
      });
      expect(documents['stamped.pdf'].unread).toEqual(['Pages 2 and 3 are pictures, and are not read.']);
      const questions = {
        Seaway: { heading: 'Rates', text: 'Carrier: Seaway; From: 2027-01-15; Discount: 15%' },
        Porto: { heading: 'Launch', page: 1 },
        Zurich: { document: 'accents.md' },
        환불: { document: 'korean.md' },
        reimbursement: { document: 'broken-words.pdf' },
        contractor: { document: 'broken-words.pdf' },
        返金: { text: '返金は五日', page: 2 },
        'How long does it take until my refunds arrive on the card?': {
          document: 'handbook.md',
          heading: 'Handbook › Refunds',
          page: null,
        },
        'When do they service the boiler?': { text: 'The boiler is serviced in March.' },
        'What must a visitor sign?': { heading: 'Office', text: 'Visitors sign the guest_book.' },
        'For how many years is there a warranty?': { document: 'terms.pdf', heading: 'Warranty', page: 2 },
        'How much holiday do I get?': { document: 'leave.docx', heading: 'Leave' },
        'Which colour is the saucer?': { text: expect.stringContaining('1; name: Saucer; colour: green') },
        'What does a toaster cost?': { text: expect.stringContaining('Item: Toaster; Price: 24,50') },
      };
      for (const [question, passage] of Object.entries(questions))
        expect(await library.best(question)).toMatchObject(passage);
      for (const nothing of ['secret menu', 'the', "') | !(\\ & :*"])
        expect((await library.search(nothing)).passages).toEqual([]);
      await expect(library.upload('movie.mp4', 'x')).rejects.toThrow('movie.mp4 is not a Markdown');
      await expect(library.upload('huge.txt', Buffer.alloc(21 * 2 ** 20))).rejects.toMatchObject({
        code: 'TOO_LARGE',
      });
    },
  );

  it.concurrent(
    'skips an unchanged file, replaces a changed one whole, and keeps the old one if the new is unreadable',
    async () => {
      const { s, library } = await open(world);
      await library.fill({ 'a.md': HANDBOOK });
      expect(await library.upload('a.md', HANDBOOK)).toBe('unchanged');
      expect(await library.upload('a.md', '# Refunds\nA refund takes nine days.')).toBe('replaced');
      expect((await library.ingested())['a.md'].passages).toBe(1);
      const found = async () =>
        (await library.search('refund parcels')).passages.map(({ text }: any) => text);
      expect(await found()).toEqual(['A refund takes nine days.']);
      await library.upload('a.md', Buffer.from([0xff]));
      expect((await library.ingested())['a.md'].status).toBe('failed');
      expect(await found()).toEqual(['A refund takes nine days.']);
      await s.gql('mutation { deleteDocument(collection: "docs", name: "a.md") }');
      expect(await found()).toEqual([]);
      const left = `SELECT c.passages, (SELECT count(*)::int FROM collection_terms WHERE collection_id = c.id) AS terms
      FROM collections c JOIN definitions USING (id) WHERE workspace_id = $1`;
      expect(await world.stack.sql(left, [s.workspaceId])).toEqual([{ passages: 0, terms: 0 }]);
    },
  );

  it.concurrent('takes a folder from the command line, and finds words of another language', async () => {
    const { s, library } = await open(world);
    const forge = cliFor(world.stack, s.key);
    const folder = folderWith({
      'de/haus.md': 'Die Häuser werden jährlich geprüft.',
      'ja.txt': '返金は五営業日以内に行われます。',
      'logo.png': 'x',
      'empty.txt': '',
    });
    const added = await forge(['knowledge', 'add', 'docs', folder, '--wait', '--json']);
    expect([added.status, added.json.map(({ name, status }: any) => `${name} ${status}`)]).toEqual([
      1,
      ['de/haus.md ready', 'empty.txt failed', 'ja.txt ready'],
    ]);
    expect(await forge.json(['knowledge', 'search', 'docs', '返金はいつ?'])).toMatchObject([
      { document: 'ja.txt', text: expect.any(String), score: 1 },
    ]);
    expect(await forge.json(['knowledge', 'show', 'docs', 'ja.txt'])).toMatchObject({
      unread: [],
      text: [{ number: 1, text: '返金は五営業日以内に行われます。' }],
    });
    expect(await library.best('Häusern')).toBeUndefined();
    await library.fill({}, { language: 'german' });
    expect((await library.best('Häusern')).document).toBe('de/haus.md');
  });

  it.concurrent('does not fail a corrected upload for what the one before it did', async () => {
    const { s, library } = await open(world);
    const replaced = gate<number>();
    world.model.beforeEmbedding.set('slow', ({ input }) => input[0] === 'Wrong' && replaced);
    await s.define([embedder('slow'), { kind: 'collection', name: 'docs', embeddingModel: 'embedder' }]);
    await library.upload('a.md', 'Wrong');
    await until(() => embeddedBy(world, 'slow').length > 0);
    await library.upload('a.md', 'Right');
    replaced.open(world, 400);
    expect((await library.ingested())['a.md']).toMatchObject({ status: 'ready', error: null, embedded: 1 });
  });
}
