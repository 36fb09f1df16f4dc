// Between a project's files on disk and their texts, which have one character for each byte and \n for a line's end.
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { JobError } from '../../../system/errors.js';
import { isInside, readBytes, realPath } from '../../../system/files.js';
import type { FileTexts } from './template.js';

const isCrLf = (bytes: string): boolean => bytes.includes('\r\n') && !/(?<!\r)\n/.test(bytes);

export const withPlainEnds = (bytes: string): string => (isCrLf(bytes) ? bytes.replaceAll('\r\n', '\n') : bytes);
export const readSource = (root: string, file: string): string => withPlainEnds(readBytes(join(root, file)));
/** For a person or a model to read, and back. */
export const decoded = (text: string): string => Buffer.from(text, 'latin1').toString();
export const encoded = (text: string): string => Buffer.from(text).toString('latin1');

/** With the line ends that the file has under `root`. */
export const bytesOf = (root: string, file: string, text: string): string =>
  isCrLf(readBytes(join(root, file))) ? text.replace(/\r?\n/g, '\r\n') : text;

/** An empty text removes its file. */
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

/** With times and links as they are. */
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
    readonly root: string,
  ) {}

  static async open(clean: string, root: string): Promise<Overlay> {
    return new Overlay(clean, await copyFolder(clean, root));
  }

  async hold(files: FileTexts): Promise<void> {
    const restored = this.changed.map(
      (file) => [file, existsSync(join(this.clean, file)) ? readBytes(join(this.clean, file)) : ''] as const,
    );
    await writeTexts(this.root, new Map([...restored, ...files]));
    this.changed = [...files.keys()];
  }
}
