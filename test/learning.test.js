import { beforeAll, expect, test } from 'vitest';
import { contractsOf } from '../src/jobs/inspect.js';
import { fixture, folderWith, PANTRY, progress } from './support/projects.js';

let contracts;
const claims = (name) =>
  contracts
    .find((each) => each.name === name)
    .claims.map(({ subject, claim, source }) => `${subject} ${claim} [${source}]`);

beforeAll(async () => {
  const own = 'format = 1\n[functions.beta]\nrequires = ["weight % 2 == 0"]\n';
  const learn = (folder) => contractsOf({ folder, flags: { runs: '6000' }, progress });
  contracts = [
    ...(await learn(folderWith({ 'holdfast.contracts.toml': own }, fixture('riddle')))),
    ...(await learn(PANTRY)),
  ];
});

test.each([
  ['alpha', "result is the caller's, to release with omega [experiment]"],
  ['beta', "result is the caller's, to release with psi [experiment]"],
  ['omega', 'b is destroyed by the call [experiment]'],
  ['swallow', 'p is taken over by b [experiment]'],
  ['glance', 'result is borrowed, and must not be freed [experiment]'],
  ['spit', "result is the caller's, to release with psi [experiment]"],
  ['heft', 'call only reports on b [experiment]'],
  ['lenient', 'p may be NULL [experiment]'],
  ['blend', 'z is the length of q [experiment]'],
  ['pick', 'k is kept to k >= 0 [experiment]'],
  ['pick', 'k is kept to k <= 4 [experiment]'],
  ['steer', 'w takes WAY_UP, WAY_DOWN [code]'],
  ['kindle', 'm may be NULL [experiment]'],
  ['kindle', "result is the caller's, to release with lamp_close [experiment]"],
  ['descend', 'path is a string [experiment]'],
  ['consult', 'q is the path of a file [experiment]'],
  ['stamp', 'q is a string, given at least 64 bytes [experiment]'],
  ['copy_items', 'count is the length of dest, in units of size [name]'],
  ['upper_step', 'f is of the kind that upper_end releases [name]'],
  ['lower_init', "f is the caller's, to release with lower_end [experiment]"],
  ['beta', 'call requires weight % 2 == 0 [user]'],
  ['pantry_store', 'jar is taken over by shelf [experiment]'],
  ['pantry_jar_new', 'flags takes flags from PANTRY_CHILLED, PANTRY_OPENED, PANTRY_ORGANIC [tests]'],
  ['pantry_scale_init', 'call has initialised it when it returns PANTRY_OK [experiment]'],
])('%s: %s', (name, claim) => {
  expect(claims(name)).toContain(claim);
});

test('NULL is not allowed where it crashes', () => {
  expect(claims('strict').join()).not.toContain('NULL');
});

test('a function that changes its object is not taken for an observer', () => {
  expect(claims('upper_step').join()).not.toContain('only reports');
});
