import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../../src/system/files.js';
import { openMachine } from '../../../src/system/machine.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { folderWith } from '../../support/projects.js';
import { SCALE } from '../../support/fuzzing.js';

test("the harness's decoder makes no wrong access, whatever it is sent", async () => {
  const { sandbox, toolchain } = await openMachine(1);
  const [runtime, target] = [packageFile('runtime'), packageFile('test/support/decoder-fuzz.c')];
  // One call with no argument, and one with a text, a cell and a reference under a condition.
  const seeds = [
    '01010000000000 0000 00 0000 0000 00 01 ff 00 00',
    '02020100000000 0000 00 0000 0000 00 06 ff 00 00 0100 03 01 02000000 0101 6869 06 0104 00 0100000000000000 08 00 0000 ffff 0000 0100 15 050100 0200000000000000 01 060000 01 ff 01 0700 0a 026100 00',
  ];
  const cwd = folderWith({
    'data.c': '#include "suite/holdfast_compare.h"\n#include "suite/holdfast_data.h"\n',
    ...Object.fromEntries(seeds.map((hex, at) => [`corpus/${at}`, Buffer.from(hex.replaceAll(' ', ''), 'hex')])),
  });
  const run = (...command) =>
    runConfined(sandbox, {
      command,
      cwd,
      write: [cwd],
      read: [runtime, target],
      env: { ASAN_OPTIONS: 'handle_segv=0:detect_leaks=0:quarantine_size_mb=16' },
    });
  const flags = [
    '-O1',
    '-g',
    '-w',
    '-fsanitize=fuzzer,address,bounds',
    '-fno-sanitize-recover=all',
    '-fuse-ld=lld',
    '-no-pie',
    `-I${runtime}`,
  ];
  expect(
    await run(toolchain.clang, ...flags, target, join(runtime, 'conditions.c'), 'data.c', '-o', 'fuzz'),
  ).toMatchObject({ ok: true, output: '' });
  const { ok, output } = await run(
    './fuzz',
    'corpus',
    '-seed=1',
    `-runs=${30_000 * SCALE}`,
    '-max_len=256',
    '-handle_segv=0',
    '-use_cmp=0',
    '-verbosity=0',
  );
  expect([ok, output]).toEqual([true, expect.stringMatching(/^\d{3,} whole sequences$/m)]);
});
