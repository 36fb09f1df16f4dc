import { recordMake } from './recorded.js';
import type { BuildSystem } from './system.js';

export const make: BuildSystem = {
  name: 'make',
  applies: (files) => ['GNUmakefile', 'Makefile', 'makefile'].some((name) => files.includes(name)),
  describe: (workspace) => recordMake(workspace, workspace.options),
};
