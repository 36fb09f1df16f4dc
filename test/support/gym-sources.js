// One function in each of the gym's three languages, with a bug in it that is ready to be transformed.
import { readFileSync } from 'node:fs';
import { SKIPPED_COUNTER } from '../../src/evaluation/gym/bugs/counter.js';
import { builtInTransformer } from '../../src/evaluation/gym/build/transform.js';
import { versionOf } from '../../src/evaluation/gym/build/version.js';
import { ProjectParser } from '../../src/evaluation/gym/source/parser.js';
import { routinesIn } from '../../src/evaluation/gym/source/routines.js';
import { NameGenerator } from '../../src/evaluation/gym/transforms/names.js';
import { Random } from '../../src/program/random.js';
import { fixture } from './projects.js';

export const ITEM = readFileSync(fixture('hamper/core/src/main/java/hamper/Item.java'), 'latin1');
const JAVA = /public static int countBetween[^]*?\n {4}\}/.exec(ITEM)[0];
const C = JAVA.replace('public static ', '').replace('int[] ', 'const int *').replaceAll('\n    ', '\n');
const CALL = 'countBetween(votes, 4, 4, 5)';

export const COUNTERS = {
  'Count.java': `class Count {\n    ${JAVA}\n\n    static int run(int[] votes) {\n        return ${CALL};\n    }\n}\n`,
  'count.c': `#include <stddef.h>\n\n${C}\n\nint run(const int *votes) {\n    return ${CALL};\n}\n`,
  'count.cpp': `struct Count {\n    int countBetween(const int *votes, int length, int low, int high);\n    int run(const int *votes);\n};\n\n${C.replace('int count', 'int Count::count')}\n\nint Count::run(const int *votes) {\n    return ${CALL};\n}\n`,
};

export async function parsed(file, text) {
  const parser = await ProjectParser.open(new Map([[file, text]]));
  return { parser, all: routinesIn(parser.read(file, text)) };
}

export async function skippedCounter(file) {
  const { parser, all } = await parsed(file, COUNTERS[file]);
  const [[site], random] = [SKIPPED_COUNTER.sitesIn(all[0], all), new Random(1)];
  const transformer = () => builtInTransformer(parser, new NameGenerator(all[0], all, random), random);
  return { bug: versionOf(site.template()), random, transformer };
}
