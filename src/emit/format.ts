// Formats a suite as the project formats its own code.
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isHeader, isSource } from '../program/language.js';
import { partOf } from '../build/classify.js';
import type { Library } from '../build/library.js';
import { runTool } from '../build/variants.js';
import type { TestSite } from '../exec/programs/site.js';
import { firstError } from '../system/diagnostics.js';
import { freshFolder, writeFiles } from '../system/files.js';
import { findClangFormat } from '../system/toolchain.js';
import { blocksOf } from '../program/c-source.js';
import { lineAt } from '../program/text-edit.js';
import type { Suite } from './suite.js';
import type { PrintedTest } from './suite-file.js';

type TextsToFormat = Suite['files'];

/** The project's .clang-format: the one at the root, or else in a folder of the project's own just under it. */
function styleOf({ files }: Library): string | undefined {
  const styles = files.filter((file) => /^([^/]+\/)?[._]clang-format$/.test(file) && partOf(file) !== 'vendored');
  return styles.find((file) => file === basename(file)) ?? styles[0];
}

const includesIn = (text = ''): string => (text.match(/(?<=^\s*#\s*include\s*)\S+/gm) ?? []).join();

/** A header may need those before it, and the tests were verified in this order. */
const withFixedIncludes = (text: string): string =>
  text.replace(/^#include .*\n(\n*#include .*\n)+/gm, '/* clang-format off */\n$&/* clang-format on */\n');

/** Formatting keeps the order of a file's definitions, so a test is found again by its place among them. */
function relocated(tests: readonly PrintedTest[], before: string, after: string): PrintedTest[] {
  const [starts, blocks] = [blocksOf(before).map(({ start }) => lineAt(before, start)), blocksOf(after)];
  return tests.map((test) => {
    const { start, end } = blocks[starts.indexOf(test.firstLine)] ?? { start: 0, end: after.length };
    return { ...test, firstLine: lineAt(after, start), lastLine: lineAt(after, end), invariantAt: new Map() };
  });
}

/** The suite as it is, where the project has no style. `note` is told why a style could not be applied. */
export async function formatSuite(site: TestSite, suite: Suite, note: (line: string) => void): Promise<Suite> {
  const { machine, library } = site;
  const [style, tool] = [styleOf(library), findClangFormat(machine.toolchain)];
  if (style === undefined) return suite;
  const giveUp = (reason: string): Suite => {
    note(`The tests are not formatted with ${style}: ${reason}`);
    return suite;
  };
  if (tool === undefined) return giveUp('clang-format is not installed. Run `holdfast doctor --install`.');

  const folder = await freshFolder(site.folder, 'format-');
  const format = async (files: TextsToFormat): Promise<TextsToFormat | string> => {
    const names = Object.keys(files);
    await writeFiles(folder, files);
    const command = [tool, '-i', `--style=file:${join(library.root, style)}`, ...names.map((name) => `./${name}`)];
    // One pass does not always reach what the project's own check of formatting would accept.
    for (let pass = 0; pass < 2 && names.length > 0; pass++) {
      const { ok, output } = await runTool(machine, library, folder, command);
      if (!ok) return firstError(output).replaceAll(`${library.root}/`, '');
    }
    return Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name), 'utf8')] as const)),
    );
  };
  const code = Object.entries(suite.files).filter(([name]) => isSource(name) || isHeader(name));
  const first = await format(Object.fromEntries(code));
  if (typeof first === 'string') return giveUp(first);
  const reordered = code.filter(([name, text]) => includesIn(text) !== includesIn(first[name]));
  const second = await format(Object.fromEntries(reordered.map(([name, text]) => [name, withFixedIncludes(text)])));
  if (typeof second === 'string') return giveUp(second);

  const files = { ...suite.files, ...first, ...second };
  const testsOf = (file: string): PrintedTest[] => suite.tests.filter((test) => test.file === file);
  return {
    ...suite,
    files,
    tests: suite.programs.flatMap((file) => relocated(testsOf(file), suite.files[file] ?? '', files[file] ?? '')),
  };
}
