import { type PluginDefinition, SKILL_FILE } from '../definitions/kinds';
import type { Problem, SourceFile } from '../definitions/problems';
import { agentFrom, type LeaveOut, NEVER, pluginFrom, skillFrom } from './claude';
import { type FrontMatter, readFrontMatter } from './front-matter';
import { MANIFEST } from './write';

/** A folder or an archive, unpacked. */
interface Bundle {
  /** Of the folder or archive, for whatever has no name of its own. */
  name: string;
  /** By path. Undefined stands for a file that is not UTF-8 text. */
  files: Map<string, string | undefined>;
}

export interface LeftOut {
  path: string;
  reason: string;
}

export interface BundleContents {
  /** Undefined for skills that stand alone. */
  plugin?: PluginDefinition;
  /** Its plugin and members, in Forge's own format. */
  files: SourceFile[];
  leftOut: LeftOut[];
  problems: Problem[];
}

const LITTER = /(^|\/)(__MACOSX\/|\.git\/|\.DS_Store$|Thumbs\.db$|desktop\.ini$)/;
const LAYOUT = /^(\.claude-plugin|agents|workflows|skills)\//;
const OWN_FORMAT = /^(agents|workflows)\/.*\.(ya?ml|json)$/i;
const NOT_TEXT = 'it is not UTF-8 text';

const isSkillFile = (path: string): boolean => baseOf(path).toLowerCase() === SKILL_FILE.toLowerCase();
const baseOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

/** An archive usually holds one folder, with everything in that. */
function unwrapped({ name, files }: Bundle): Bundle {
  let bundle = { name, files: new Map([...files].filter(([path]) => !LITTER.test(path))) };
  for (;;) {
    const [first = ''] = bundle.files.keys();
    const top = first.slice(0, first.indexOf('/') + 1);
    if (!top || LAYOUT.test(top) || ![...bundle.files.keys()].every((path) => path.startsWith(top)))
      return bundle;
    const inner = [...bundle.files].map(([path, text]) => [path.slice(top.length), text] as const);
    bundle = { name: top.slice(0, -1), files: new Map(inner) };
  }
}

function whyLeftOut(path: string): string {
  if (path.startsWith('hooks/')) return NEVER.hooks;
  if (path.startsWith('commands/')) return NEVER.commands;
  return path === '.mcp.json' ? NEVER.mcpServers : 'It is no part of an agent, a workflow or a skill.';
}

class Reader {
  readonly contents: BundleContents = { files: [], leftOut: [], problems: [] };
  /** Each file is taken out as it is read, so what remains is what was left out. */
  private readonly unread: Bundle['files'];
  private agentPaths = ['agents'];

  constructor(private readonly bundle: Bundle) {
    this.unread = new Map([...bundle.files].sort(([a], [b]) => a.localeCompare(b, 'en')));
  }

  read(): BundleContents {
    const paths = [...this.unread.keys()];
    const isSkill = paths.some((path) => isSkillFile(path) && !path.includes('/'));
    if (this.unread.has(MANIFEST) || (!isSkill && paths.some((path) => LAYOUT.test(path))))
      this.readManifest();
    // Outermost first: a SKILL.md inside another skill is one of that skill's files.
    const skills = paths
      .filter(isSkillFile)
      .sort((a, b) => a.split('/').length - b.split('/').length)
      .flatMap((path) => (this.unread.has(path) ? this.readSkill(path) : []));
    for (const path of this.unread.keys()) this.readOther(path, skills);
    return this.contents;
  }

  private fail(file: string, message: string): void {
    this.contents.problems.push({ severity: 'error', file, line: 1, column: 1, field: '', message });
  }

  private add(path: string, definition: object): void {
    this.contents.files.push({ path, text: JSON.stringify(definition) });
  }

  private leaveOut(path: string): LeaveOut {
    return (part, reason) => void this.contents.leftOut.push({ path: `${path} (${part})`, reason });
  }

  private take(path: string): string | undefined {
    const text = this.unread.get(path);
    this.unread.delete(path);
    return text;
  }

  private takeMarkdown(path: string): FrontMatter | string {
    const text = this.take(path);
    return text === undefined ? NOT_TEXT : readFrontMatter(text);
  }

  private readManifest(): void {
    const text = this.unread.has(MANIFEST) ? this.take(MANIFEST) : '{}';
    const read = text === undefined ? NOT_TEXT : pluginFrom(text, this.bundle.name, this.leaveOut(MANIFEST));
    if (typeof read === 'string') return this.fail(MANIFEST, read);
    this.contents.plugin = read.plugin;
    this.agentPaths.push(...read.agentPaths);
    this.add(MANIFEST, read.plugin);
  }

  private readSkill(path: string): string[] {
    const folder = folderOf(path);
    const read = this.takeMarkdown(path);
    const files: [string, string][] = [];
    for (const inner of [...this.unread.keys()].filter((each) => each.startsWith(folder))) {
      const text = this.take(inner);
      if (text === undefined)
        this.contents.leftOut.push({ path: inner, reason: 'An agent can read only text.' });
      else files.push([inner.slice(folder.length), text]);
    }
    const name = baseOf(folder.slice(0, -1)) || this.bundle.name;
    const skill = typeof read === 'string' ? read : skillFrom(read, name, Object.fromEntries(files));
    if (typeof skill === 'string') this.fail(path, skill);
    else this.add(path, skill);
    return typeof skill === 'string' ? [] : [skill.name];
  }

  private readOther(path: string, skills: string[]): void {
    const isAgent =
      /\.md$/i.test(path) &&
      !/^readme\./i.test(baseOf(path)) &&
      this.agentPaths.some((place) => path === place || path.startsWith(`${place}/`));
    if (isAgent) {
      const read = this.takeMarkdown(path);
      if (typeof read === 'string') this.fail(path, read);
      else this.add(path, agentFrom(read, baseOf(path).slice(0, -3), skills, this.leaveOut(path)));
    } else if (OWN_FORMAT.test(path)) {
      const text = this.take(path);
      if (text === undefined) this.fail(path, NOT_TEXT);
      else this.contents.files.push({ path, text });
    } else {
      this.contents.leftOut.push({ path, reason: whyLeftOut(path) });
    }
  }
}

/** Reads a plugin, in Forge's layout or Claude Code's, or one or more skills. */
export function readBundle(bundle: Bundle): BundleContents {
  return new Reader(unwrapped(bundle)).read();
}
