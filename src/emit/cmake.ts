import { relative } from 'node:path';
import { valuesOf } from '../project/flags.js';
import type { Library } from '../project/library.js';
import { isInside } from '../system/files.js';

const quoted = (text: string): string => text.replace(/[\\"$;]/g, '\\$&');

/** It is the same wherever the suite is written, so it names the library's folder by a variable. */
export function cmakeLists(library: Library, programs: readonly string[]): string {
  const inLibrary = (paths: readonly string[]): string[] =>
    [...new Set(paths)]
      .filter((path) => isInside(library.root, path))
      .map((path) => `"\${LIBRARY_DIR}/${quoted(relative(library.root, path))}"`);
  const list = (items: readonly string[]): string => items.map((item) => `\n    ${item}`).join('');
  const includes = inLibrary([...library.includes, ...library.units.flatMap(({ flags }) => valuesOf('-I', flags))]);
  const defines = library.defines.filter((define) => !define.includes('/')).map((define) => `"${quoted(define)}"`);
  return `# Written by Holdfast. The tests need only the library and a C compiler.
#
# In the library's own CMake build, add_subdirectory() this folder. By itself:
#   cmake -S . -B build -DLIBRARY_DIR=path/to/library && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.13)
project(holdfast_suite C)
enable_testing()

set(LIBRARY_TARGET "${quoted(library.targets[0] ?? library.name)}" CACHE STRING "The library's target, when this folder is part of its build")
set(LIBRARY_DIR "\${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE PATH "The library's source folder")
set(LIBRARY_FILE "" CACHE FILEPATH "A built library to link, instead of compiling its sources")
set(LIBRARY_INCLUDE_DIRS "" CACHE STRING "Folders of headers that the library's own build generates")

find_package(Threads)
if(TARGET \${LIBRARY_TARGET})
  set(under_test \${LIBRARY_TARGET})
elseif(LIBRARY_FILE)
  set(under_test "\${LIBRARY_FILE}")
else()
  set(under_test library_under_test)
  add_library(\${under_test} STATIC${list(inLibrary(library.units.map(({ file }) => file)))})
  target_compile_definitions(\${under_test} PRIVATE${list(defines)})
  target_include_directories(\${under_test} PRIVATE \${LIBRARY_INCLUDE_DIRS}${list(includes)})
endif()

foreach(name${list(programs.map((name) => name.replace(/\.c$/, '')))})
  add_executable(holdfast_\${name} \${name}.c)
  target_include_directories(holdfast_\${name} PRIVATE \${LIBRARY_INCLUDE_DIRS}${list(inLibrary(library.includes))})
  target_link_libraries(holdfast_\${name} PRIVATE \${under_test} ${library.libraries.map((name) => `"${quoted(name)}"`).join(' ')} \${CMAKE_THREAD_LIBS_INIT})
  add_test(NAME holdfast_\${name} COMMAND holdfast_\${name})
endforeach()
`;
}
