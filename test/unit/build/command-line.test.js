import { expect, test } from 'vitest';
import { objectOf, readCommandLine } from '../../../src/build/command-line.js';
import { unitFrom } from '../../../src/build/flags.js';

const read = (line) => readCommandLine(line.split(' '));

test.each([
  ['-c src/a.c -o out/a.o', { action: 'compile', sources: ['src/a.c'], output: 'out/a.o', options: [] }],
  ['-MD -MT a.c -MF a.d -include all.c -c b.cpp', { sources: ['b.cpp'], options: [['-include', 'all.c']] }],
  ['-shared a.o -l m -o liba.so', { action: 'link', isShared: true, options: [['-shared'], ['a.o'], ['-l', 'm']] }],
  ['-MM a.c', { action: 'inspect' }],
])('reads cc %s', (line, expected) => {
  expect(read(line)).toMatchObject(expected);
});

test("without -o, an object has its source's name and lies in the working folder", () => {
  expect(objectOf(read('-c src/a.c'), 'src/a.c')).toBe('a.o');
});

test("a unit's flags are read whether or not their values are attached", () => {
  const args = '-I inc -Igen -D A=1 -Wp,-DB,-MD,a.d -DNDEBUG -O2 -o -Dx -Werror=shadow'.split(' ');
  expect(unitFrom('a.c', '/p', args)).toEqual({
    file: '/p/a.c',
    flags: ['-I/p/inc', '-I/p/gen', '-DA=1', '-DB'],
    warnings: ['-Wshadow'],
  });
});
