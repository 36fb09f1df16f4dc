import { beforeAll, expect, test } from 'vitest';
import { fixture, folderWith } from '../../support/projects.js';
import { triaged } from '../../support/triaged.js';

const withDefines = (defines) =>
  folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture('wayward'));

let sound;
let faulty;
beforeAll(async () => {
  [sound, faulty] = await Promise.all([
    triaged(withDefines([]), { runs: '9000' }),
    triaged(withDefines(['FAULTY']), { runs: '20000' }),
  ]);
});

const families = ({ findings }) => findings.flatMap((each) => [each, ...each.also]).map(({ family }) => family);

test.each([
  ['a sum that is not worked out anew', 'query-changes-nothing(scale_heft)'],
  ['a section that leaves a trace when it is cancelled', 'undoes(draft_begin, draft_cancel)'],
  ['an amount that differs from its parts, though the calls are counted', 'in-parts(wheel_turn)'],
  ['a limit that is passed', 'invariant(tray_pour, tray_level)'],
])('%s is a finding', (_, family) => {
  expect(families(faulty)).toContain(family);
});

test('the same laws are found of the sound library, and give no finding', () => {
  expect(sound.knowledgeBase).toContain('query-changes-nothing');
  expect(families(sound)).toEqual([]);
});
