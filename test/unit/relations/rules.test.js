import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { binary } from '../../../src/program/expression.js';
import { number } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { derive, instantiate, RELATIONS, rulesOf } from '../../../src/relations/rules.js';
import { ApiTraits } from '../../../src/relations/traits.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { packageFile } from '../../../src/system/files.js';
import { generatorFor } from '../../support/generators.js';
import { recorded } from '../../support/recorded.js';
import { C_RELATIONS } from '../../support/relations.js';

const lawful = recorded('lawful');
const oracles = new OracleSet(lawful.spec, lawful.choices);

test('each relation has a file of its own, but for the laws on values', () => {
  expect(readdirSync(packageFile('src/relations/kinds')).sort()).toEqual(
    RELATIONS.filter(({ isOnValues }) => !isOnValues)
      .map(({ name }) => `${name}.ts`)
      .sort(),
  );
});

test.each(C_RELATIONS)('%s is suggested where it applies, and derives valid sequences with checks', (name) => {
  const fuzzer = new RelationFuzzer(oracles, generatorFor({ ...lawful, spec: oracles.strict }, 1), new Map());
  const rules = oracles.rules.filter(({ relation }) => relation === name);
  expect(rules).not.toEqual([]);
  let found;
  for (let tries = 0; tries < 200 && !found; tries++) found = fuzzer.caseFor(rules[tries % rules.length]);
  expect(firstMisuse(oracles.strict, found.sequence.steps)).toBeUndefined();
  expect(found.sequence.checks).not.toEqual([]);
  expect(derive(oracles.traits, found.rule, found.base).sequence).toEqual(found.sequence);
});

test('a relation with too few functions, or an unknown one, is refused', () => {
  for (const { relation, members } of oracles.rules)
    for (const functions of [members.slice(0, -1), members.with(-1, 'absent')])
      expect(instantiate(oracles.traits, { relation, functions })).toBeUndefined();
});

test('the user can drop a rule, or declare it and so remove all doubt', () => {
  const [first, second] = oracles.rules;
  const declared = [{ relation: second.relation, functions: second.members }];
  const rules = rulesOf(oracles.traits, { declared, dropped: [first.key] });
  expect(rules.map(({ key }) => key)).toEqual(oracles.rules.slice(1).map(({ key }) => key));
  expect(rules[0].support).toEqual({ basis: 'declared', quotes: [] });
});

test('no relation is tested where an allocation is made to fail', () => {
  const { spec } = recorded('courier');
  const twice = {
    members: ['courier_pack'],
    derive(built) {
      built.keep(...built.before, built.anchor);
      built.check('same', binary(built.result(built.again(built.anchor)), '==', built.result(built.anchor)));
    },
  };
  const hooks = ['allocate', 'release'].map((script) => ({ kind: 'callback', script }));
  const pack = { id: 1, op: 'courier_pack', args: [number(1), ...hooks] };
  const fail = { id: 0, op: 'test_fail_allocation', args: [number(2)] };
  const derived = (steps) => derive(new ApiTraits(spec), twice, { steps, anchor: 1, salt: 0 });
  expect(derived([pack]).sequence.checks).toHaveLength(1);
  expect(derived([fail, pack])).toBeUndefined();
});
