// Chooses the file of each test.
import { parse } from 'node:path';
import type { ApiSpec } from '../program/api-spec.js';
import { allSteps } from '../program/sequence.js';
import type { SequenceTest } from '../program/test-case.js';
import { commonPrefix, snake, words } from '../program/words.js';

/** A file with more is divided, and a subject with fewer than the least gets no file of its own. */
const TESTS = { most: 200, least: 15 };

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items)
    groups
      .set(keyOf(item), groups.get(keyOf(item)) ?? [])
      .get(keyOf(item))
      ?.push(item);
  return groups;
}

/** A test goes with the source file that defines the function that it is about, and in a large one with that function's class or first word. */
export function topicsOf(spec: ApiSpec, library: string, tests: readonly SequenceTest[]): Map<SequenceTest, string> {
  if (tests.length === 0) return new Map();
  const prefix = commonPrefix(spec.api.functions.map(({ name }) => name));
  const described = tests.map((test) => {
    const operation = spec.find(allSteps(test.sequence).find(({ id }) => id === test.focus)?.op ?? '')?.operation;
    if (operation?.kind !== 'call') return { test, file: library, subject: '' };
    const { definedIn, file, owner, name } = operation.source;
    const subject =
      owner === undefined
        ? words(name.startsWith(prefix) ? name.slice(prefix.length) : name)[0]
        : snake(owner.replace(/<.*/, '').replace(/.*::/, ''));
    return { test, file: parse(definedIn ?? file).name, subject: subject ?? '' };
  });
  const files = grouped(described, ({ file }) => file);
  const subjects = grouped(described, ({ file, subject }) => `${file} ${subject}`);
  // Each C++ file takes seconds to compile, however few tests it holds.
  const isTooSmall = (file: string): boolean =>
    spec.api.cpp !== undefined && files.size > 1 && (files.get(file)?.length ?? 0) < TESTS.least;
  const topics = grouped(described, ({ file, subject }) =>
    isTooSmall(file)
      ? library
      : (files.get(file)?.length ?? 0) > TESTS.most &&
          (subjects.get(`${file} ${subject}`)?.length ?? 0) >= TESTS.least &&
          subject !== ''
        ? `${file}_${subject}`
        : file,
  );
  // The part follows from the test alone, so that dropping one test changes one file.
  const partOf = ({ id }: SequenceTest, count: number): number =>
    Number.parseInt(id.slice(0, 6), 16) % Math.ceil(count / (1.5 * TESTS.most)) || 0;
  return new Map(
    [...topics].flatMap(([topic, own]) =>
      own.map(({ test }) => [
        test,
        partOf(test, own.length) === 0 ? topic : `${topic}_${partOf(test, own.length) + 1}`,
      ]),
    ),
  );
}
