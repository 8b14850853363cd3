import { lstat, mkdir, readFile, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { messageOf } from '@forge/domain';
import { CliError } from '../failure';

/** A folder for downloads. A model may have chosen the names, so nothing in it is ever replaced. */
export class Folder {
  /** In lower case, as some file systems compare them. */
  private readonly used = new Set<string>();

  constructor(private readonly path: string) {}

  /** As `a.txt`, else as `a-2.txt` and so on. An earlier download of the same bytes is reused. Returns the path. */
  async save(wanted: string, content: Buffer): Promise<string> {
    const name = wanted.replace(/[/\\:\p{Cc}]|^\.|^$/gu, '_');
    const suffix = extname(name);
    try {
      await mkdir(this.path, { recursive: true });
      for (let count = 1; ; count++) {
        const numbered = `${name.slice(0, name.length - suffix.length)}-${count}${suffix}`;
        const path = join(this.path, count === 1 ? name : numbered);
        if (this.used.has(path.toLowerCase()) || !(await putAt(path, content))) continue;
        this.used.add(path.toLowerCase());
        return path;
      }
    } catch (error) {
      throw new CliError('UNWRITABLE', `Cannot save ${name} in ${this.path}: ${messageOf(error)}`);
    }
  }
}

/** False if something else is there. It never follows a link. */
async function putAt(path: string, content: Buffer): Promise<boolean> {
  try {
    await writeFile(path, content, { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const there = await lstat(path);
    return there.isFile() && there.size === content.length && content.equals(await readFile(path));
  }
}
