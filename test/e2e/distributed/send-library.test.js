import { expect, it } from 'vitest';
import { receiveSnapshot } from '../../../src/distributed/snapshot.js';
import { buildHarness } from '../../../src/exec/harness/build.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { receiveLibrary } from '../../../src/pipeline/tasks/receive-library.js';
import { memoryQueue } from '../../support/memory-queue.js';
import { contentsOf, folderWith, progress } from '../../support/projects.js';

it('a library is sent as the files that the compiler reads, generated ones too, and builds elsewhere', async () => {
  const folder = folderWith({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(cap C)
configure_file(most.h.in most.h)
file(WRITE \${CMAKE_BINARY_DIR}/far.h "#include \\"\${CMAKE_SOURCE_DIR}/parts/least.inc\\"")
add_library(cap cap.c)
target_include_directories(cap PRIVATE \${CMAKE_BINARY_DIR})`,
    'cap.c':
      '#include "cap.h"\n#include "most.h"\n#include "far.h"\nint cap(count n) { return n > MOST ? LEAST : n; }\n',
    'cap.h': '#include "parts/count.def"\nint cap(count n);\n',
    ...{
      'most.h.in': '#define MOST 9\n',
      'parts/least.inc': '#define LEAST 1\n',
      'parts/count.def': 'typedef int count;\n',
    },
    ...{ '.gitignore': 'parts/\n', 'Holdfast.toml': '[search]\nseed = 7\n', 'holdfast.contracts.toml': '' },
    ...{ 'NOTES.md': 'Private', 'parts/plan.txt': 'Private', 'drafts/next.c': 'int next;\n' },
  });
  const { put, payload } = memoryQueue();
  const { shared, harness } = await openSubject({ folder, progress, flags: { jobs: '1' }, queue: { put } });
  const place = { jobs: 1, payload, folder: (id) => receiveSnapshot(id, payload) };
  const received = await receiveLibrary(place, shared.snapshot);
  expect(Object.keys(contentsOf(received.folder)).sort()).toEqual([
    ...['build/far.h', 'build/most.h', 'holdfast.toml'],
    ...['source/cap.c', 'source/cap.h', 'source/parts/count.def', 'source/parts/least.inc'],
  ]);
  expect(received.settings.search.seed).toBe(7);
  expect((await buildHarness(received.machine, received.library, received.api)).thunks).toEqual(harness.thunks);
});
