// The methods that a change touches.
import { join } from 'node:path';
import { changedLines } from '../../search/aim/changes.js';
import { readBytes } from '../../system/files.js';
import type { Method } from '../../source/index/facts.js';

/** `before` and `after` are the roots of two versions. Comments and layout are no change. */
export function changedMethods(methods: readonly Method[], before: string, after: string): Method[] {
  const files = new Set(methods.map(({ file }) => file).filter((file) => !file.startsWith('../')));
  const changes = new Map(
    [...files].map((file) => [file, changedLines(readBytes(join(before, file)), readBytes(join(after, file)))]),
  );
  return methods.filter(({ file, firstLine, lastLine }) => {
    const { added = [], cut = [] } = changes.get(file) ?? {};
    // What was cut from above a method's first line was no part of it.
    return (
      added.some((line) => firstLine <= line && line <= lastLine) ||
      cut.some((line) => firstLine < line && line <= lastLine)
    );
  });
}
