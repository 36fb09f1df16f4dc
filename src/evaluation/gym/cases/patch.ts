// Converts between changed files and a patch that `patch -p1` applies. A patch has one character for each byte.
import { isAbsolute, join } from 'node:path';
import { applyPatch, formatPatch, OMIT_HEADERS, parsePatch, structuredPatch } from 'diff';
import { asBytes, readBytes } from '../../../system/files.js';
import { bytesOf, decoded, withPlainEnds, type FileTexts } from '../source/files.js';

export interface PatchSize {
  readonly files: number;
  readonly hunks: number;
  readonly added: number;
  readonly removed: number;
}

export const isWithin = (path: string): boolean => path !== '' && !isAbsolute(path) && !path.split('/').includes('..');

export function patchOf(root: string, files: FileTexts): string {
  return [...files]
    .flatMap(([file, text]) => {
      const patch = structuredPatch('', '', readBytes(join(root, file)), bytesOf(root, file, text), '', '', {
        context: 3,
      });
      const name = asBytes(file);
      // The tab ends a name that has spaces.
      return patch.hunks.length > 0 ? `--- a/${name}\t\n+++ b/${name}\t\n${formatPatch(patch, OMIT_HEADERS)}` : [];
    })
    .join('');
}

/** The changed files, or undefined if the patch does not apply. */
export function patched(root: string, patch: string): FileTexts | undefined {
  const files = new Map<string, string>();
  try {
    for (const part of patch === '' ? [] : parsePatch(patch)) {
      const file = decoded(part.newFileName?.replace(/^b\//, '') ?? '');
      const text = isWithin(file) && applyPatch(readBytes(join(root, file)), part, { autoConvertLineEndings: false });
      if (text === false) return undefined;
      files.set(file, withPlainEnds(text));
    }
  } catch {
    return undefined;
  }
  return files;
}

export function sizeOf(patch: string): PatchSize {
  const parts = parsePatch(patch).filter(({ hunks }) => hunks.length > 0);
  const hunks = parts.flatMap((part) => part.hunks);
  const count = (mark: string): number =>
    hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith(mark)).length;
  return { files: parts.length, hunks: hunks.length, added: count('+'), removed: count('-') };
}
