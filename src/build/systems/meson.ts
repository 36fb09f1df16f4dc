import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isSource } from '../../program/language.js';
import { readBytes } from '../../system/files.js';
import { partOf } from '../classify.js';
import { linkedLibraries, unitFrom } from '../flags.js';
import { type BuildSystem, splitCommand, succeeded } from './system.js';

// The parts of Meson's introspection files that are read here.
interface MesonTarget {
  name: string;
  type: string;
  defined_in: string;
  filename: string[];
  target_sources: { language?: string; parameters: string[]; sources?: string[]; generated_sources?: string[] }[];
}

export const meson: BuildSystem = {
  name: 'meson',
  applies: (files) => files.includes('meson.build'),
  async describe(workspace) {
    succeeded(
      await workspace.run(
        ['meson', 'setup', '--wrap-mode=nodownload', ...workspace.options, workspace.build, workspace.top],
        workspace.top,
      ),
    );
    const info = <T>(name: string): T =>
      JSON.parse(readFileSync(join(workspace.build, `meson-info/intro-${name}.json`), 'utf8')) as T;
    const libraries = info<MesonTarget[]>('targets').filter(
      ({ name, type, defined_in }) =>
        (type.endsWith(' library') || (workspace.withPrograms && type === 'executable')) &&
        partOf(join(dirname(relative(workspace.root, defined_in)), name), workspace.withPrograms) !== 'usage',
    );
    const outputs = libraries.flatMap(({ filename }) => filename.map((file) => relative(workspace.build, file)));
    if (outputs.length > 0)
      await workspace.run(['ninja', '-k', '0', '-j', String(workspace.jobs), ...outputs], workspace.build);
    // What `find_library` found counts as no dependency, and shows only on the link lines.
    const shared = readBytes(join(workspace.build, 'build.ninja')).match(/(?<=^ LINK_ARGS = ).* -shared .*/gm) ?? [];
    const linked = linkedLibraries([
      ...info<{ link_args: string[] }[]>('dependencies').flatMap(({ link_args }) => link_args),
      ...shared.flatMap(splitCommand),
    ]);
    return {
      targets: libraries.map(({ name, type, target_sources }) => ({
        name,
        isProgram: type === 'executable',
        libraries: linked,
        units: target_sources
          .filter(({ language }) => language === 'c' || language === 'cpp')
          .flatMap(({ parameters, sources = [], generated_sources = [] }) =>
            [...sources, ...generated_sources]
              .filter(isSource)
              .map((file) => unitFrom(file, workspace.build, parameters)),
          ),
      })),
      installed: Object.entries(info<Record<string, string>>('installed')).map(([file, installedAs]) => ({
        file,
        installedAs,
      })),
    };
  },
};
