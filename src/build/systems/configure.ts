import { existsSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { configureEnvironment, recordMake } from './recorded.js';
import { type BuildSystem, succeeded } from './system.js';

const AUTOTOOLS = ['configure.ac', 'configure.in'];

/** A checkout's file times make Automake rerun tools of the exact version that made the release. */
const NO_REGENERATION = ['ACLOCAL=:', 'AUTOCONF=:', 'AUTOHEADER=:', 'AUTOMAKE=:', 'MAKEINFO=:'];

export const configure: BuildSystem = {
  name: 'configure',
  applies: (files) => ['configure', ...AUTOTOOLS].some((name) => files.includes(name)),
  async describe(workspace) {
    const has = (name: string): boolean => existsSync(join(workspace.top, name));
    const isAutotools = AUTOTOOLS.some(has);
    const env = await configureEnvironment(workspace);
    const runScript = async (): Promise<void> => {
      await chmod(join(workspace.top, 'configure'), 0o755);
      succeeded(await workspace.run(['./configure', ...workspace.options], workspace.top, env));
    };
    const regenerate = async (cause?: unknown): Promise<void> => {
      if (!isAutotools) throw cause;
      const made = await workspace.run(['autoreconf', '--force', '--install'], workspace.top, env);
      if (!made.ok && cause !== undefined) throw cause;
      succeeded(made);
      await runScript();
    };
    await (has('configure') ? runScript().catch(regenerate) : regenerate());
    return recordMake(workspace, isAutotools ? NO_REGENERATION : []);
  },
};
