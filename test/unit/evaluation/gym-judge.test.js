import { expect, it } from 'vitest';
import { checkerOn } from '../../../src/evaluation/gym/judge/judge.js';

const [BUGGY, TWIN] = ['buggy', 'twin'].map((text) => new Map([['a.c', text]]));

/** `fails` says whether the submission fails on a version, in its first run, its second, and so on. */
async function verdictOf(fails, text = 'int main(void);') {
  const prepare = async (files) => {
    let run = 0;
    return async () => (fails(files.get('a.c') ?? 'clean', run++) ? 'it gives a wrong result' : undefined);
  };
  const submission = { submitted: new Map([['witness.c', text]]) };
  return (await checkerOn({ prepare }, '/').judge(submission, { buggy: BUGGY, twin: TWIN })).outcome;
}

it.each([
  ['validated', (version) => version === 'buggy'],
  ['fails on the clean project', () => true],
  ['passes on the buggy project', () => false],
  ['fails without the bug', (version) => version !== 'clean'],
  ['varies', (version, run) => version === 'buggy' && run < 2],
])('gives the verdict "%s"', async (outcome, fails) => {
  expect(await verdictOf(fails)).toBe(outcome);
});

it.each(['#embed "a.c"', '%: /* */ em\\\nbed "a.c"'])('refuses a test that holds %j', async (directive) => {
  const text = `const char text[] = {\n${directive}\n};`;
  expect(await verdictOf((version) => version === 'buggy', text)).toBe('reads the code');
});
