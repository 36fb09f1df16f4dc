// libclang runs in a process of its own: it can crash, and its memory goes back when the process ends.
import { json } from 'node:stream/consumers';
import { Libclang } from '../libclang.js';
import { LENIENT, type Unit } from '../../build/flags.js';
import { readBytes } from '../../system/files.js';
import type { Toolchain } from '../../system/toolchain.js';
import { SiteFinder } from './sites.js';

export interface Question {
  readonly units: readonly Unit[];
  readonly toolchain: Toolchain;
}

const { units, toolchain } = (await json(process.stdin)) as Question;
const clang = new Libclang(toolchain.libclang);
const sites = units.map(({ file, flags }, index) => {
  // A file that is compiled several times is mutated once.
  if (units[index - 1]?.file === file) return [];
  const parsed = clang.parse(file, ['-resource-dir', toolchain.resourceDir, ...LENIENT, ...flags], undefined, true);
  const finder = new SiteFinder(clang, readBytes(file));
  for (const cursor of parsed.cursors) if (clang.where(cursor).file === file) finder.search(cursor);
  parsed.dispose();
  return finder.sites;
});
process.stdout.write(JSON.stringify(sites));
