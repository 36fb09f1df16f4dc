import { isAbsolute, relative } from 'node:path';

/** A path as the user would type it from the current folder. */
export function shown(path: string): string {
  const near = relative(process.cwd(), path);
  return isAbsolute(path) && near.startsWith('..') ? path : near || '.';
}
