// Lists of checksums, which tell the files that Holdfast wrote from those that the user added or changed.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { asBytes, readBytes } from '../system/files.js';

/** Of text with one character for each byte. A checkout that changes the line ends is no edit. */
export const checksumOf = (bytes: string): string =>
  createHash('sha256').update(bytes.replaceAll('\r\n', '\n'), 'latin1').digest('hex');

/** Of text that is to be written as UTF-8. */
export const checksumOfText = (text: string): string => checksumOf(asBytes(text));

/** A line in the format of sha256sum: for a text that is to be written, or for a file as it stands. */
export const lineForText = (name: string, text: string): string => `${checksumOfText(text)}  ${name}`;
export const lineForFile = (folder: string, name: string): string =>
  `${checksumOf(readBytes(join(folder, name)))}  ${name}`;

export const nameInLine = (line: string): string => line.slice(line.indexOf('  ') + 2);
export const printLines = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');
