import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { patched, patchOf } from '../../../src/evaluation/gym/cases/patch.js';
import { OPERATORS } from '../../../src/evaluation/gym/transforms/all.js';
import { skippedCounter } from '../../support/gym-sources.js';
import { folderWith } from '../../support/projects.js';

const mainOf = (calls) => `int main(void) {
  const int votes[] = {1, 5, 9, 4};
  ${calls.map((call) => `printf("%d", ${call});`).join('\n')}
}`;

/** The files and the command of a program that prints what each of these variants of the function returns. */
const PROGRAMS = {
  'Count.java': (texts) => ({
    command: 'java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC Main.java',
    files: {
      'Main.java': `public class Main { public static void main(String[] args) { int[] votes = {1, 5, 9, 4};
${texts.map((_, at) => `System.out.print(Count${at}.run(votes));`).join('\n')} } }
${texts.map((text, at) => text.replace('class Count ', `class Count${at} `)).join('')}`,
    },
  }),
  // Each is a unit of its own, since their helpers may have the same names.
  'count.c': (texts) => ({
    command: 'cc *.c && ./a.out',
    files: {
      ...Object.fromEntries(
        texts.map((text, at) => [`${at}.c`, `#define run run${at}\n#define countBetween count${at}\n${text}`]),
      ),
      'main.c': `#include <stdio.h>\n${texts.map((_, at) => `int run${at}(const int *);\n`).join('')}${mainOf(texts.map((_, at) => `run${at}(votes)`))}`,
    },
  }),
  'count.cpp': (texts) => ({
    command: 'c++ main.cpp && ./a.out',
    files: {
      'main.cpp': `#include <stdio.h>\n${texts.map((text, at) => `namespace v${at} {\n${text}}\n`).join('')}${mainOf(texts.map((_, at) => `v${at}::Count().run(votes)`))}`,
    },
  }),
};

it.each(Object.keys(PROGRAMS))('in %s each operator keeps the bug, and the code without it', async (file) => {
  const { bug, transformer } = await skippedCounter(file);
  const versions = [];
  for (const operator of OPERATORS) versions.push(await transformer()(bug, operator));
  expect(versions.map((version) => version?.operators[0])).toEqual(OPERATORS.map(({ id }) => id));
  const texts = versions.flatMap(({ buggy, twin }) => [buggy.get(file), twin.get(file)]);
  expect(texts.join('')).not.toMatch(/holdfast|bug|inject/i);
  const { files, command } = PROGRAMS[file](texts);
  expect((await execa('sh', ['-c', command], { cwd: folderWith(files) })).stdout).toMatch(/^([01]2){10}$/);
});

it('writes patches that patch applies, and reads them back', async () => {
  const text = fc
    .array(fc.constantFrom('a', '-- a/b', '', '\xe9', '\\ b', '@@'), { minLength: 2, maxLength: 12 })
    .map((lines) => lines.join('\n'));
  const check = async (before, after, name, end) => {
    fc.pre(before !== after);
    const cwd = folderWith({ [name]: Buffer.from(before.replaceAll('\n', end), 'latin1') });
    const patch = patchOf(cwd, new Map([[name, after]]));
    expect(patched(cwd, patch)).toEqual(new Map([[name, after]]));
    await execa('patch', ['-p1', '--batch'], { cwd, input: Buffer.from(patch, 'latin1') });
    expect(readFileSync(join(cwd, name), 'latin1')).toBe(after.replaceAll('\n', end));
  };
  await fc.assert(
    fc.asyncProperty(text, text, fc.constantFrom('a.c', 'b c/é.c'), fc.constantFrom('\n', '\r\n'), check),
    { seed: 1, numRuns: 40 },
  );
});
