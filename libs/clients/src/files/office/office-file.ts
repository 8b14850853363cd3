import { posix } from 'node:path';
import { ForgeError, formatLimit, LIMITS, messageOf } from '@forge/domain';
import { textOfFile, unreadable } from '../text';
import { readZip } from '../zip';
import { childrenOf, parseXml, type Takers, type XmlElement } from './xml';

const MAIN_PARTS = { DOCX: 'word/document.xml', XLSX: 'xl/workbook.xml', PPTX: 'ppt/presentation.xml' };
type Format = keyof typeof MAIN_PARTS;

/** How a file of an old Office starts, and a new one that has a password. */
const COMPOUND_FILE = Buffer.from('d0cf11e0', 'hex');
/** Real files have about twice as many, and a tree of bare elements would take far more memory than its file. */
const BYTES_PER_ELEMENT = 16;

/** Excel writes these into its old drawings, though they are no XML. */
const HTML_IN_VML = /<br>|<!\[(if [^\]]{0,40}|endif)\]>/gi;

interface Link {
  /** The last word of its URL, such as `styles`. */
  type: string;
  path: string;
}

/** A DOCX, XLSX or PPTX file: an archive of XML parts that link to each other. Its pictures stay packed. */
export class OfficeFile {
  private readonly linksByPart = new Map<string, Map<string, Link>>();
  private bytesParsed = 0;

  private constructor(
    private readonly format: Format,
    private readonly parts: Map<string, Buffer>,
    private readonly maxBytes: number,
  ) {}

  static async open(bytes: Buffer, format: Format, maxBytes: number): Promise<OfficeFile> {
    const old = format.slice(0, 3).toLowerCase();
    if (bytes.subarray(0, 4).equals(COMPOUND_FILE))
      throw unreadable(
        `It is protected by a password, or is an old .${old} file. Save it as ${format}, without a password.`,
      );
    const limits = { files: LIMITS.documentParts, bytes: maxBytes };
    const parts = await readZip(bytes, limits, /\.(xml|rels|vml)$/i).catch((error: unknown) => {
      throw broken(format, error);
    });
    const byPath = new Map([...parts].map(([path, content]) => [path.toLowerCase(), content]));
    const file = new OfficeFile(format, byPath, maxBytes);
    if (!byPath.has(file.main) || !file.main.startsWith(posix.dirname(MAIN_PARTS[format])))
      throw broken(format, `It has no ${MAIN_PARTS[format]}, so it may be of another kind.`);
    return file;
  }

  get main(): string {
    return this.linked('', 'officeDocument')[0] ?? MAIN_PARTS[this.format];
  }

  /** Undefined if there is no such part. */
  read(path: string | undefined, takers?: Takers): XmlElement | undefined {
    const bytes = this.parts.get(path ?? '');
    if (!bytes) return undefined;
    // A part can be linked to any number of times.
    if ((this.bytesParsed += bytes.length) > this.maxBytes)
      throw new ForgeError(
        'TOO_LARGE',
        `It unpacks to more than the limit of ${formatLimit(this.maxBytes)}.`,
      );
    try {
      const text = textOfFile(bytes);
      return parseXml(
        path?.endsWith('.vml') ? text.replace(HTML_IN_VML, ' ') : text,
        this.maxBytes / BYTES_PER_ELEMENT,
        takers,
      );
    } catch (error) {
      throw error instanceof ForgeError
        ? error
        : broken(this.format, `${path} is damaged: ${messageOf(error)}`);
    }
  }

  /** The paths of the parts of this type to which a part links. */
  linked(from: string, type: string): string[] {
    return [...this.linksOf(from).values()].filter((link) => link.type === type).map(({ path }) => path);
  }

  target(from: string, relationship: string | undefined): string | undefined {
    return this.linksOf(from).get(relationship ?? '')?.path;
  }

  private linksOf(from: string): Map<string, Link> {
    const known = this.linksByPart.get(from);
    if (known) return known;
    const folder = posix.dirname(from);
    const links = new Map<string, Link>();
    for (const link of childrenOf(this.read(posix.join(folder, '_rels', `${posix.basename(from)}.rels`)))) {
      const { Id = '', Type = '', Target = '' } = link.attributes;
      const path = posix.resolve('/', folder, Target.replaceAll('\\', '/')).slice(1).toLowerCase();
      links.set(Id, { type: posix.basename(Type), path });
    }
    this.linksByPart.set(from, links);
    return links;
  }
}

function broken(format: Format, cause: unknown): ForgeError {
  const code = cause instanceof ForgeError ? cause.code : 'BAD_INPUT';
  const article = format === 'XLSX' ? 'an' : 'a';
  return new ForgeError(code, `It cannot be read as ${article} ${format} file. ${messageOf(cause)}`);
}
