import { beforeAll, describe, expect, test } from 'vitest';
import { listContracts } from '../../../src/contracts/describe.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { search } from '../../../src/search/search.js';
import { fixture, progress } from '../../support/projects.js';

let searched;
let oracles;

beforeAll(async () => {
  const subject = await openSubject({ folder: fixture('wayward'), flags: { runs: '1500', jobs: '1' }, progress });
  searched = await search(subject.spec, planFor(subject));
  oracles = new OracleSet(searched.spec, subject.choices);
});

const listing = (name) => listContracts(searched.spec).find((each) => each.name === name);
const logged = (kind, name) =>
  searched.violationLog.entries().violations.filter((each) => each.kind === kind && each.key === name);
const firstArguments = (violations) => violations.map(({ steps }) => oracles.spec.valueOf(steps.at(-1).args[0]));

describe('what is learned from a crash or a hang', () => {
  test('steers the generator to the last value that works, and the first that does not is logged', () => {
    expect(listing('cone_heat').requires).toEqual(['cone <= 10']);
    expect(firstArguments(logged('crash', 'cone_heat'))).toContain(11);
    expect(listing('soak_minutes').requires).toEqual(['glaze >= 0', 'glaze <= 22']);
  });

  test('is not taken for what the library intends', () => {
    const [{ steps }] = logged('crash', 'soak_minutes');
    expect(firstMisuse(oracles.spec, steps)).toBe(steps.at(-1));
    expect(firstMisuse(oracles.intended, steps)).toBeUndefined();
  });

  test('leaves a function that never returns in the log', () => {
    expect(logged('crash', 'kiln_last_zone')).not.toEqual([]);
    expect(logged('hang', 'kiln_cool')).not.toEqual([]);
  });
});
