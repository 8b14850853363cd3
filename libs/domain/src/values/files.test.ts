import { fileNameIn, filesIn, formatSize, isFileValue, listOfFiles } from './files';
import { withLoneFile } from './variables';

const pdf = {
  file: '0b9c7a1e-5d0f-4c57-9a55-0d6c1f0f7a11',
  name: 'a.pdf',
  mediaType: 'application/pdf',
  size: 3,
};
const png = { ...pdf, file: '1b9c7a1e-5d0f-4c57-9a55-0d6c1f0f7a11', name: 'b.png' };

it.each([{ ...pdf, file: 'report.pdf' }, { ...pdf, size: '3' }, { file: pdf.file }, [pdf], null])(
  'takes %j for no file',
  (value) => expect(isFileValue(value)).toBe(false),
);

it('finds each file once, and keeps a false description of one for the check to refuse', () => {
  const renamed = { ...pdf, name: 'other.pdf' };
  expect(filesIn({ a: [pdf, { b: { ...png, more: renamed } }], c: pdf })).toEqual([pdf, png, renamed]);
});

it('reads attachments as one flat list', () => {
  expect(listOfFiles([pdf, null, '', [[png], pdf]])).toEqual([pdf, png]);
  expect(() => listOfFiles(['a.pdf'])).toThrow('An attachment must be a file, not text.');
  expect(() => listOfFiles(` ${JSON.stringify(pdf)}`)).toThrow('Write its placeholder alone');
});

it('states sizes', () =>
  expect([1, 1023, 1536, 20_480, 1_048_000, 16 * 2 ** 20, 62.3 * 2 ** 30].map(formatSize)).toEqual([
    '1 byte',
    '1023 bytes',
    '1.5 kB',
    '20 kB',
    '1 MB',
    '16 MB',
    '62 GB',
  ]));

it.each([
  ['attachment; filename=a b.pdf', 'a b.pdf'],
  ['attachment; filename="a;\\"b\\" 100%.pdf"', 'a;"b" 100%.pdf'],
  [`attachment; filename="x.pdf"; filename*=UTF-8''M%C3%A4rz.pdf`, 'März.pdf'],
  [`attachment; filename="x.pdf"; filename*=UTF-8''%E4`, 'x.pdf'],
  ['inline; filename="M\xc3\xa4rz.pdf"', 'März.pdf'],
  ['inline; filename="M\xe4rz.pdf"', 'März.pdf'],
  ['attachment; filename=""', undefined],
  ['attachment', undefined],
])('reads the name in %s', (header, name) => expect(fileNameIn(header)).toBe(name));

it('gives a file with no name to a variable only where no other could be meant', () => {
  const one = { doc: { type: 'file' as const }, note: {} };
  expect(withLoneFile(one, {}, [pdf])).toEqual({ doc: pdf });
  expect(withLoneFile(one, { doc: null }, [pdf])).toEqual({ doc: null });
  expect(withLoneFile(one, { note: pdf }, [pdf])).toEqual({ note: pdf });
  expect(withLoneFile(one, {}, [pdf, png])).toEqual({});
  expect(withLoneFile({ ...one, other: one.doc }, {}, [pdf])).toEqual({});
});
