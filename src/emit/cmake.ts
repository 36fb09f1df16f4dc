// Prints the CMake files of a suite.
import { extname, join, parse, relative } from 'node:path';
import { isCppSource, mainNameOf } from '../program/language.js';
import { valuesOf } from '../build/flags.js';
import { type Library, repeatedUnits } from '../build/library.js';
import { joiningLines } from '../build/own-files.js';
import { UNIT_CMAKE } from '../store/suite-files.js';
import { isInside } from '../system/files.js';
import type { Available } from './frameworks/choose.js';
import { vendoredMocks } from './frameworks/mocks.js';

/** The files that link together with a framework's main. */
type LinkedFiles = Omit<Available, 'kit'> & { readonly files: readonly string[]; readonly hasMocks?: boolean };

const WITH_UNITS = `include("\${CMAKE_CURRENT_SOURCE_DIR}/${UNIT_CMAKE}" OPTIONAL)`;
const USAGE = `# In the library's own CMake build, add_subdirectory() this folder. By itself:
#   cmake -S . -B build -DLIBRARY_DIR=path/to/library && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.13)`;
/** The CMakeLists.txt of a suite that holds only unit tests. */
export const UNITS_ALONE = `# Written by Holdfast.\n#\n${USAGE}\nproject(holdfast_suite NONE)\n${WITH_UNITS}\n`;

const quoted = (text: string): string => text.replace(/[\\"$;]/g, '\\$&');
const list = (items: readonly string[]): string => items.map((item) => `\n    ${item}`).join('');

const inLibrary = ({ root }: Library, paths: readonly string[]): string =>
  list(
    [...new Set(paths)]
      .filter((path) => isInside(root, path))
      .map((path) => `"\${LIBRARY_DIR}/${quoted(relative(root, path))}"`),
  );

const YEARS: Readonly<Record<string, number>> = {
  '89': 90,
  '18': 17,
  '2x': 23,
  '2a': 20,
  '2b': 23,
  '2c': 26,
  '03': 98,
  '0x': 11,
  '1y': 14,
  '1z': 17,
};

/** CMake's number for a value of -std. */
function yearOf(standard: string | undefined): number | undefined {
  const ending = /^(?:c|gnu)(?:\+\+)?(\d\w)$/.exec(standard ?? '')?.[1] ?? '';
  return YEARS[ending] ?? (Number(ending) || undefined);
}

/** A unity build's own files are not in the library's folder, so the suite writes them again. By the path of each. */
function joiningFiles(library: Library): Map<string, { name: string; command: string }> {
  const written = new Map<string, { name: string; command: string }>();
  for (const unit of library.units) {
    const lines = written.has(unit.file) ? undefined : joiningLines(library, unit);
    if (!lines) continue;
    const name = `"\${CMAKE_CURRENT_BINARY_DIR}/\${under_test}_unity_${written.size}${extname(unit.file)}"`;
    const escaped = (text: string): string => text.replace(/[\\"$]/g, '\\$&');
    const content = lines.map(({ text, path }) =>
      path ? `#include \\"\${LIBRARY_DIR}/${escaped(path)}\\"` : escaped(text),
    );
    written.set(unit.file, { name, command: `file(GENERATE OUTPUT ${name} CONTENT "${list(content)}\\n")` });
  }
  return written;
}

function ownBuild(library: Library): string[] {
  const joining = joiningFiles(library);
  const source = (file: string): string => {
    const name = joining.get(file)?.name;
    return name ? list([name]) : inLibrary(library, [file]);
  };
  const includes = inLibrary(library, [
    ...library.includes,
    ...library.units.flatMap(({ flags }) => valuesOf('-I', flags)),
  ]);
  const ofPrograms = library.units.flatMap(({ flags }) => (library.mains.length > 0 ? valuesOf('-D', flags) : []));
  const byName = new Map([...ofPrograms, ...library.defines].map((define) => [define.split('=')[0], define]));
  const definitions = (all: readonly string[]): string =>
    list(all.filter((define) => !/\/|^main=/.test(define)).map((define) => `"${quoted(define)}"`));
  const repeated = repeatedUnits(library).filter(({ file }) => source(file) !== '');
  const single = library.units.filter((unit) => !repeated.includes(unit));
  const features = library.features.map(
    (define) => `target_compile_definitions(\${under_test} INTERFACE "${quoted(define)}")`,
  );
  if (library.units.length === 0) return ['add_library(${under_test} INTERFACE)', ...features];
  return [
    ...[...joining.values()].map(({ command }) => command),
    `add_library(\${under_test} STATIC${[...new Set(single.map(({ file }) => source(file)))].join('')})`,
    `target_compile_definitions(\${under_test} PRIVATE${definitions([...byName.values()])})`,
    `target_include_directories(\${under_test} PRIVATE \${LIBRARY_INCLUDE_DIRS}${includes})`,
    ...repeated.flatMap(({ file, flags }, index) => [
      `add_library(\${under_test}_${index} OBJECT${source(file)})`,
      `target_compile_definitions(\${under_test}_${index} PRIVATE${definitions(valuesOf('-D', flags))})`,
      `target_include_directories(\${under_test}_${index} PRIVATE \${LIBRARY_INCLUDE_DIRS}${includes})`,
      `target_sources(\${under_test} PRIVATE $<TARGET_OBJECTS:\${under_test}_${index}>)`,
    ]),
    ...features,
    ...library.mains.map(
      (file) =>
        `set_source_files_properties(${source(file).trim()} PROPERTIES COMPILE_DEFINITIONS main=${mainNameOf(file)})`,
    ),
  ];
}

/**
 * Makes the target that brings the framework's main: from the project's target, an installed copy, or the project's copy.
 * `own` goes into every name that the file defines.
 */
function frameworkTarget(library: Library, { framework, vendored }: LinkedFiles, own: string): string[] {
  const { cmake, mainMacro, headers } = framework;
  const paths = (files: readonly string[]): string =>
    inLibrary(
      library,
      files.map((file) => join(library.root, file)),
    );
  const main = `"\${CMAKE_CURRENT_BINARY_DIR}/framework_${own}main.cpp"`;
  const writeMain = (header: string): string =>
    `file(GENERATE OUTPUT ${main} CONTENT "#define ${mainMacro}\\n#include <${header}>\\n")`;
  const found = cmake.targets.flatMap((target, index) => [
    `${index === 0 ? 'if' : 'elseif'}(TARGET ${target})`,
    ...(mainMacro
      ? [
          `  ${writeMain(headers[0])}`,
          `  add_library(holdfast_${own}framework STATIC ${main})`,
          `  target_link_libraries(holdfast_${own}framework PUBLIC ${target})`,
        ]
      : [
          `  add_library(holdfast_${own}framework INTERFACE)`,
          `  target_link_libraries(holdfast_${own}framework INTERFACE ${target})`,
        ]),
  ]);
  const copy = vendored && [
    'else()',
    ...(mainMacro ? [`  ${writeMain(vendored.header)}`] : []),
    `  add_library(holdfast_${own}framework STATIC${mainMacro ? ` ${main}` : paths(vendored.sources)})`,
    `  target_include_directories(holdfast_${own}framework SYSTEM PUBLIC${paths(vendored.includes)})`,
    `  target_compile_features(holdfast_${own}framework PUBLIC cxx_std_${framework.leastStandard})`,
  ];
  return [
    `if(${cmake.targets.map((target) => `NOT TARGET ${target}`).join(' AND ')})`,
    `  find_package(${cmake.find} ${vendored ? 'QUIET' : 'REQUIRED'})`,
    'endif()',
    ...found,
    ...(copy ?? []),
    'endif()',
  ];
}

/** GoogleMock, from where GoogleTest came. */
function mocksTarget(library: Library, own: string): string[] {
  const copy = vendoredMocks(library);
  const paths = (...some: string[]): string =>
    inLibrary(
      library,
      some.map((path) => join(library.root, copy ?? '', path)),
    );
  const fromCopy = [
    'else()',
    `  target_sources(holdfast_${own}framework PRIVATE${paths('src/gmock-all.cc')})`,
    `  target_include_directories(holdfast_${own}framework SYSTEM PUBLIC${paths('include', '')})`,
  ];
  return [
    ...['GTest::gmock', 'gmock'].flatMap((target, index) => [
      `${index === 0 ? 'if' : 'elseif'}(TARGET ${target})`,
      `  target_link_libraries(holdfast_${own}framework INTERFACE ${target})`,
    ]),
    ...(copy === undefined ? [] : fromCopy),
    'endif()',
  ];
}

function linkedTests(library: Library, linked: LinkedFiles, own: string): string[] {
  const withoutC = [
    '# These tests are C++, which the options for C in the folders above do not suit.',
    'get_directory_property(options COMPILE_OPTIONS)',
    'list(FILTER options EXCLUDE REGEX "^-(std=(c|gnu|iso)[0-9]|ansi|pedantic|W[^l])")',
    'set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")',
    '',
  ];
  return [
    ...(library.language === 'c' ? withoutC : []),
    ...frameworkTarget(library, linked, own),
    ...(linked.hasMocks ? mocksTarget(library, own) : []),
    '',
    `holdfast_${own}add_test(holdfast_${own}tests${list(linked.files)})`,
    `target_link_libraries(holdfast_${own}tests PRIVATE holdfast_${own}framework)`,
    `target_compile_features(holdfast_${own}tests PRIVATE cxx_std_${linked.framework.leastStandard})`,
  ];
}

/** A shared library hides its internal symbols, and a program's code is in no library, so the sources are compiled again. */
const FROM_INSIDE = [
  'if(TARGET ${LIBRARY_TARGET})',
  '  get_target_property(target_type ${LIBRARY_TARGET} TYPE)',
  '  if(NOT target_type STREQUAL "INTERFACE_LIBRARY")',
  '    list(APPEND LIBRARY_INCLUDE_DIRS "$<TARGET_PROPERTY:${LIBRARY_TARGET},INCLUDE_DIRECTORIES>")',
  '  endif()',
  'endif()',
  'if(LIBRARY_FILE)',
].join('\n');

/**
 * It is the same wherever the suite is written, so it names the library's folder by a variable. `programs` each have a main.
 * That of the unit tests is included by the suite's own, and so has other names for its targets.
 */
export function cmakeLists(
  library: Library,
  programs: readonly string[],
  linked?: LinkedFiles,
  isOfUnits = false,
): string {
  const own = isOfUnits ? 'unit_' : '';
  const sources = [...library.units.map(({ file }) => file), ...programs, ...(linked?.files ?? [])];
  const languages = [
    ...(sources.some((file) => !isCppSource(file)) || library.language === 'c' ? ['C'] : []),
    ...(sources.some(isCppSource) || library.language === 'c++' ? ['CXX'] : []),
  ];
  const year = yearOf(library.standard);
  const standard = year ? [`set(CMAKE_${library.language === 'c' ? 'C' : 'CXX'}_STANDARD ${year})`] : [];
  const needs = linked
    ? `the library, a C++ compiler and ${linked.framework.title}`
    : `the library and a ${library.language.toUpperCase()} compiler`;
  const tests = [
    ...programs.map((file) => `holdfast_${own}add_test(holdfast_${parse(file).name} ${file})`),
    ...(linked && linked.files.length > 0 ? linkedTests(library, linked, own) : []),
  ];
  const features =
    library.language === 'c++' && year ? `\n  target_compile_features(\${name} PRIVATE cxx_std_${year})` : '';
  const opening = isOfUnits
    ? languages.map((language) => `enable_language(${language})`).join('\n')
    : `#\n${USAGE}\nproject(holdfast_suite ${languages.join(' ')})`;
  const target = isOfUnits
    ? FROM_INSIDE
    : 'if(TARGET ${LIBRARY_TARGET})\n  set(under_test ${LIBRARY_TARGET})\nelseif(LIBRARY_FILE)';
  // A test includes the file of the properties that it calls, by its path from the root.
  const includes = [...library.includes, ...(library.properties ? [library.root] : [])];
  const text = `# Written by Holdfast. The tests need only ${needs}.
${opening}
enable_testing()

set(LIBRARY_TARGET "${quoted(library.targets[0] ?? library.name)}" CACHE STRING "The library's target, when this folder is part of its build")
set(LIBRARY_DIR "\${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE PATH "The library's source folder")
set(LIBRARY_FILE "" CACHE FILEPATH "A built library to link, instead of compiling its sources")
set(LIBRARY_INCLUDE_DIRS "" CACHE STRING "Folders of headers that the library's own build generates")

find_package(Threads)
${target}
  set(under_test "\${LIBRARY_FILE}")
else()
  set(under_test library_${own}under_test)
  ${[...standard, ...ownBuild(library)].join('\n  ')}
endif()

function(holdfast_${own}add_test name)
  set(files "")
  foreach(file \${ARGN}) # Deleting a file of tests takes no change here.
    if(EXISTS "\${CMAKE_CURRENT_SOURCE_DIR}/\${file}")
      list(APPEND files \${file})
    else()
      message(WARNING "\${file} is gone. If it has a new name, give that here or call holdfast run.")
    endif()
  endforeach()
  if(NOT files)
    return()
  endif()
  add_executable(\${name} \${files})${features}
  target_include_directories(\${name} PRIVATE \${LIBRARY_INCLUDE_DIRS}${inLibrary(library, includes)})
  target_link_libraries(\${name} PRIVATE ${['${under_test}', ...library.libraries.map((name) => `"${quoted(name)}"`)].join(' ')} \${CMAKE_THREAD_LIBS_INIT})
  add_test(NAME \${name} COMMAND \${name})
endfunction()

${tests.join('\n')}
`;
  return isOfUnits ? text : `${text}\n${WITH_UNITS}\n`;
}
