// Between a project's files on disk and their texts, which have one character for each byte and \n for a line's end.
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { JobError } from '../../../system/errors.js';
import { isInside, readBytes, realPath } from '../../../system/files.js';

/** The whole text of each file that differs from the clean project, by its path from the root. An empty text removes its file. */
export type FileTexts = ReadonlyMap<string, string>;

const isCrLf = (bytes: string): boolean => bytes.includes('\r\n') && !/(?<!\r)\n/.test(bytes);

export const withPlainEnds = (bytes: string): string => (isCrLf(bytes) ? bytes.replaceAll('\r\n', '\n') : bytes);
export const readSource = (root: string, file: string): string => withPlainEnds(readBytes(join(root, file)));
/** As Unicode, for a person or a model to read. `asBytes` goes back. */
export const decoded = (text: string): string => Buffer.from(text, 'latin1').toString();

/** Gives a text the line ends that its file has under `root`. */
export const bytesOf = (root: string, file: string, text: string): string =>
  isCrLf(readBytes(join(root, file))) ? text.replace(/\r?\n/g, '\r\n') : text;

export async function writeTexts(root: string, files: FileTexts): Promise<void> {
  for (const [file, text] of files) {
    const [path, bytes] = [join(root, file), bytesOf(root, file, text)];
    // A project's build may have left a link on the way.
    if (!isInside(realPath(root), realPath(dirname(path))))
      throw new JobError(
        `${file} lies behind a link that leads out of the project.`,
        'Replace that link with a folder.',
      );
    await rm(path, { force: true });
    await mkdir(dirname(path), { recursive: true });
    if (text !== '') await writeFile(path, bytes, 'latin1');
  }
}

/** Keeps times and links, so that the project's build sees nothing to redo. */
export async function copyFolder(from: string, to: string): Promise<string> {
  await mkdir(dirname(to), { recursive: true });
  await execa('cp', ['--archive', '--reflink=auto', '--no-target-directory', from, to]);
  return to;
}

/** A copy of a project's sources that holds one set of changed files at a time. */
export class Overlay {
  private changed: readonly string[] = [];

  private constructor(
    private readonly clean: string,
    private readonly root: string,
  ) {}

  static async open(clean: string, root: string): Promise<Overlay> {
    return new Overlay(clean, await copyFolder(clean, root));
  }

  /** Restores the files that were changed before, and writes these. */
  async hold(files: FileTexts): Promise<void> {
    const restored = this.changed.map(
      (file) => [file, existsSync(join(this.clean, file)) ? readBytes(join(this.clean, file)) : ''] as const,
    );
    await writeTexts(this.root, new Map([...restored, ...files]));
    this.changed = [...files.keys()];
  }
}
