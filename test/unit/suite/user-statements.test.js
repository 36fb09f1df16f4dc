import { expect, test } from 'vitest';
import { addedHashes, printHashes, statementsOf } from '../../../src/suite/update/statements.js';
import { testsIn } from '../../../src/suite/update/test-file.js';

test.each([
  ['CHECK_STR(f(),\n  "a"\n  "b"); /* one\n * two */', 0],
  ['CHECK_STR(f(), "ab");', 0],
  ['CHECK_STR(f(), "a b");', 1],
  ['CHECK_STR(f(), "ac"); /* one two */', 1],
  ['CHECK_STR(f(), "ab"); CHECK_STR(f(), "ab");', 1],
  ['CHECK_STR(f(), "ab"); // why', 1],
])('%j has %i statements of the user', (body, count) => {
  const statements = (text) => {
    const source = `TEST(A, B) {\n${text}\n}`;
    return statementsOf(source, testsIn(source)[0]);
  };
  expect(addedHashes(statements(body), printHashes(statements('CHECK_STR(f(), "ab"); /* one two */'))).size).toBe(
    count,
  );
});
