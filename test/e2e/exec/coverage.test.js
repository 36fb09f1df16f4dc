import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCounts } from '../../../src/exec/coverage/counts.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { openMachine } from '../../../src/system/machine.js';
import { folderWith } from '../../support/projects.js';

const SOURCE = `#define LARGER(a, b) \\
    ((a) > (b) ? (a) : (b))
template <class T> int sized(T n) {
    if constexpr (sizeof(T) > 4) {
        return 1;
    } else { n++; }
    if constexpr (sizeof(T) == 4) { n++; }
    else { n--; } if (n) n++;
    /* One comment
    on two lines. */ if (n > 9) n--;
    // A comment inside.

    return n;
}
int never(int n) { return n; } int twice(int n) { return 2 * n; }
int main(int count, char **) {
    int sum = sized(1) + twice(1);
    for (int n = 0; n < 5; n++)
        if (n == 3) continue;
        else sum += LARGER(n, 2);
#if 0
    sum = 0;
#endif
    /* First a comment. */ switch (count) {
    case 0:
        return never(sum);
    default: break;
    }
    if (count > 5 &&
        sum > 0)
    {
        sum--;
    }
    return 0;
    sum++;
}
`;

test('each line has the count that llvm-cov itself gives it', async () => {
  const { sandbox, toolchain } = await openMachine(1);
  const cwd = folderWith({ 'a.cpp': SOURCE });
  const run = async (...command) => {
    const { ok, stdout, output } = await runConfined(sandbox, { command, cwd, write: [cwd] });
    if (!ok) throw new Error(output);
    return stdout;
  };
  await run(toolchain.clang, '-std=c++17', '-fprofile-instr-generate', '-fcoverage-mapping', '-fuse-ld=lld', 'a.cpp');
  await run('./a.out');
  await run(join(toolchain.bin, 'llvm-profdata'), 'merge', '-o', 'all', 'default.profraw');
  const exported = (...flags) =>
    run(join(toolchain.bin, 'llvm-cov'), 'export', '-instr-profile=all', 'a.out', ...flags);
  const { lines } = readCounts(JSON.parse(await exported()).data[0], toolchain.major, () => 'a.cpp').get('a.cpp');
  expect([...lines].map(([line, count]) => `DA:${line},${count}`)).toEqual(
    (await exported('-format=lcov')).match(/^DA:.*/gm),
  );
});
