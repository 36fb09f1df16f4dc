// What a prompt says of the build: the standard, the flags, the libraries and the test framework.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Available } from '../../emit/frameworks/choose.js';
import type { Library } from '../../build/library.js';
import { cppStandard } from '../../exec/programs/framework.js';
import { readBytes } from '../../system/files.js';
import type { Machine } from '../../system/machine.js';
import { runConfined } from '../../system/sandbox.js';
import type { Method } from '../../source/index/facts.js';

const PLAIN_MACROS = [
  'CHECK(condition), REQUIRE(condition), CHECK_INT(actual, expected), CHECK_UINT, CHECK_NEAR, CHECK_NULL(pointer),',
  'CHECK_NOT_NULL and, for C strings, CHECK_STR(actual, expected)',
].join(' ');

/** From pkg-config's file for it, or else from the name of the shared library. */
async function versionOf({ sandbox, toolchain }: Machine, name: string): Promise<string | undefined> {
  const { stdout } = await runConfined(sandbox, { command: [toolchain.clang, `-print-file-name=lib${name}.so`] });
  const path = stdout.trim();
  if (!path.startsWith('/') || !existsSync(path)) return undefined;
  const folder = join(dirname(realpathSync(path)).replace(/^\/lib/, '/usr/lib'), 'pkgconfig');
  const described = (existsSync(folder) ? readdirSync(folder) : [])
    .sort((a, b) => a.length - b.length)
    .map((file) => readBytes(join(folder, file)))
    .find((text) => /^Libs:.*?-l(\S+)/m.exec(text)?.[1] === name);
  return /^Version:\s*(\d\S*)/m.exec(described ?? '')?.[1] ?? /\.so\.([\d.]+)$/.exec(realpathSync(path))?.[1];
}

function frameworkVersion({ kit }: Available): string | undefined {
  const libraries = kit.link.flatMap((flag) => /^-L(.*)/.exec(flag)?.[1] ?? []);
  const texts = [
    kit.header,
    join(dirname(kit.header), 'catch_version_macros.hpp'),
    join(dirname(kit.header), '../../../CMakeLists.txt'),
  ].map(readBytes);
  const parts = ['MAJOR', 'MINOR', 'PATCH'].map(
    (part) => new RegExp(`#define \\w+_VERSION_${part} (\\d+)`).exec(texts.join())?.[1],
  );
  if (parts.every(Boolean)) return parts.join('.');
  const described = kit.header.includes('gtest')
    ? libraries.map((folder) => readBytes(join(folder, 'pkgconfig/gtest.pc')))
    : [];
  return /(?:^Version:|GOOGLETEST_VERSION)\s*(\d[\d.]*)/m.exec([...described, ...texts].join('\n'))?.[1];
}

export interface Configuration {
  readonly standard: string;
  readonly libraries: readonly { readonly name: string; readonly version?: string }[];
  readonly framework: { readonly name: string; readonly version?: string };
  readonly hasMocks: boolean;
}

export async function readConfiguration(
  machine: Machine,
  library: Library,
  available: Available | undefined,
  hasMocks: boolean,
): Promise<Configuration> {
  const libraries = library.libraries.filter((name) => name !== 'm');
  return {
    standard: available ? cppStandard(library, available.framework.leastStandard) : (library.standard ?? 'gnu17'),
    libraries: await Promise.all(libraries.map(async (name) => ({ name, version: await versionOf(machine, name) }))),
    framework: available
      ? { name: available.framework.title.replace(/ \d$/, ''), version: frameworkVersion(available) }
      : { name: 'plain' },
    hasMocks,
  };
}

export function describeConfiguration(
  { standard, libraries, framework, hasMocks }: Configuration,
  library: Library,
  { file }: Method,
): string {
  const unit = library.units.find((each) => relative(library.root, each.file) === file);
  const all = unit?.flags ?? library.defines.map((define) => `-D${define}`);
  // A flag that holds a path belongs to one machine.
  const flags = all.filter((flag) => !/\/|^-std=|^-Dmain=/.test(flag));
  const versioned = ({ name, version }: Configuration['framework']): string => (version ? `${name} ${version}` : name);
  const plain = `none. Write each test as \`static void test_name(void)\`, and assert with the macros of "holdfast_check.h": ${PLAIN_MACROS}${library.language === 'c++' ? '. CHECK_THROWS(type, expression) expects an exception' : ''}`;
  return [
    `- Language standard: ${standard}`,
    `- Flags of the code under test: ${flags.join(' ') || 'none'}`,
    `- Libraries besides the standard one: ${libraries.map(versioned).join(', ') || 'none'}`,
    `- Test framework: ${framework.name === 'plain' ? plain : versioned(framework)}`,
    `- GoogleMock: ${hasMocks ? 'available, as <gmock/gmock.h>' : 'not available. Where a stand-in is needed, write a small one by hand'}`,
  ].join('\n');
}
