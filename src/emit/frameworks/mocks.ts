// GoogleMock, where the copy of GoogleTest comes with it.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Library } from '../../build/library.js';
import type { Available } from './choose.js';

export const MOCK_HEADER = 'gmock/gmock.h';
export const usesMocks = (source: string): boolean => /^\s*#\s*include\s*[<"]gmock\/gmock\.h[>"]/m.test(source);

/** The folder of the project's own copy, from its root. */
export function vendoredMocks({ files }: Pick<Library, 'files'>): string | undefined {
  return files.find((file) => `/${file}`.endsWith('/src/gmock-all.cc'))?.replace(/src\/gmock-all\.cc$/, '');
}

/** The same framework with a kit that also builds mocks, or undefined if there is none. */
export function withMocks(available: Available, project: Pick<Library, 'root' | 'files'>): Available | undefined {
  const { framework, kit } = available;
  if (framework.name !== 'gtest') return undefined;
  if (kit.sources.length === 0)
    return existsSync(join(dirname(kit.header), '..', MOCK_HEADER))
      ? { ...available, kit: { ...kit, link: ['-lgmock', ...kit.link] } }
      : undefined;
  const copy = vendoredMocks(project);
  if (copy === undefined) return undefined;
  const folder = join(project.root, copy);
  const flags = [...kit.flags, '-isystem', join(folder, 'include'), '-isystem', folder];
  return { ...available, kit: { ...kit, flags, sources: [...kit.sources, join(folder, 'src/gmock-all.cc')] } };
}
