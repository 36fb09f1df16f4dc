import { dirname } from 'node:path';
import { isHeader, isSource } from '../../program/language.js';
import { partOf } from '../classify.js';
import { unitFrom } from '../flags.js';
import type { BuildSystem } from './system.js';

/** No build system: every source file, with every folder that holds a header on the include path. */
export const sources: BuildSystem = {
  name: 'sources',
  applies: (files) => files.some((file) => isSource(file) || isHeader(file)),
  describe({ root, files, withPrograms }) {
    const used = files.filter((file) => partOf(file, withPrograms) !== 'usage');
    const folders = used.filter(isHeader).map((file) => dirname(file));
    // A header under include/name/ is spelled with its folder, and may share a system header's name.
    const includes = new Set(['.', ...folders.map((folder) => /^(.*\binclude)\//.exec(folder)?.[1] ?? folder)]);
    const flags = [...[...includes].map((folder) => `-I${folder}`), ...folders.map((folder) => `-idirafter${folder}`)];
    const units = used.filter(isSource).map((file) => unitFrom(file, root, [...new Set(flags)]));
    return Promise.resolve({ targets: [{ name: '', units, libraries: [] }], installed: [] });
  },
};
