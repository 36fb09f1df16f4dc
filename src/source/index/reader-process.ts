// libclang runs in a process of its own: it can crash, and its memory goes back when the process ends.
import { json } from 'node:stream/consumers';
import { Libclang } from '../libclang.js';
import { LENIENT, type Unit } from '../../build/flags.js';
import type { Library } from '../../build/library.js';
import type { Toolchain } from '../../system/toolchain.js';
import { FactCollector } from './collector.js';
import { ProjectCursors } from './cursors.js';

export interface Question {
  readonly library: Pick<Library, 'root' | 'home'>;
  /** `onlyBodies` leaves out a unit's methods and declarations, which take several times as long to read. */
  readonly units: readonly (Pick<Unit, 'file' | 'flags'> & { readonly onlyBodies?: boolean })[];
  readonly toolchain: Toolchain;
}

const { library, units, toolchain } = (await json(process.stdin)) as Question;
const clang = new Libclang(toolchain.libclang);
const collector = new FactCollector(new ProjectCursors(clang, library));
for (const { file, flags, onlyBodies = false } of units) {
  const parsed = clang.parseWhole(file, ['-resource-dir', toolchain.resourceDir, ...LENIENT, ...flags]);
  collector.read(parsed, onlyBodies);
  parsed.dispose();
}
process.stdout.write(JSON.stringify(collector.facts));
