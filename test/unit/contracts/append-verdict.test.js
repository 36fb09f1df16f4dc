import { readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { appendVerdict } from '../../../src/contracts/append-verdict.js';
import { folderWith } from '../../support/projects.js';

test.each(['\ufeff# 15 \u00b0C\r\nformat = 1\r\n', 'format = 1 # no last line end', ''])(
  'a verdict is added to %j, through a link, and every byte stays',
  async (text) => {
    const folder = folderWith({ real: text });
    symlinkSync('real', join(folder, 'link'));
    const { ino } = statSync(join(folder, 'real'));
    const verdict = { id: 'a-123456', verdict: 'known', why: 'caf\u00e9 "so"' };
    await appendVerdict(join(folder, 'link'), verdict);
    const after = readFileSync(join(folder, 'real'), 'utf8');
    expect([after.startsWith(text), statSync(join(folder, 'real')).ino]).toEqual([true, ino]);
    expect(parse(after.replace('\ufeff', '')).verdicts).toEqual([verdict]);
  },
);
