import { describe, expect, test } from 'vitest';
import { buildsLine, buildsOf } from '../../../src/findings/builds/named.js';
import { libraryTextOf } from '../../../src/findings/builds/library-text.js';

describe("the builds in a witness's heading", () => {
  test('are read back in their order, also after an editor has changed the line ends', () => {
    const builds = ['clang -O0', 'gcc -O2'];
    expect(buildsOf(`/*\n * ${buildsLine(builds)}\n */\n`)).toEqual(builds);
    expect(buildsOf(`/*\r\n * ${buildsLine(builds)}\r\n */\r\n`)).toEqual(builds);
  });

  test('are none unless Holdfast knows them', () => {
    expect(buildsOf('/*\n * Builds: cc -fplugin=mine.\n */\n')).toBeUndefined();
    expect(buildsOf('int main(void) { return 1; }\n')).toBeUndefined();
  });
});

describe("the library's text", () => {
  const { aboutBuild, numbers } = libraryTextOf(
    [
      `#ifdef __clang__
#define MAKER "one"
#define HOT __attribute__((hot))
#else
#define MAKER "another"
#define HOT
#endif
static const char *maker(void) { return MAKER; }
int banner(char *out) { return sprintf(out, "made by %s", maker()); }
int age(void) { return __GNUC__ - 4; }
HOT int tier(int points) { return points > 100 ? 2 : 1; /* __VERSION__ 55 */ }
int ones(unsigned word) {
#if __GNUC__ >= 4
  return __builtin_popcount(word);
#endif
}
`,
    ],
    false,
  );

  test('tells the functions that speak of the compiler from those that only suit themselves to it', () => {
    expect([...aboutBuild].sort()).toEqual(['MAKER', 'age', 'banner', 'maker']);
  });

  test("gives a function's own numbers", () => {
    expect(numbers.get('tier')).toEqual([100n, 2n, 1n]);
  });
});
