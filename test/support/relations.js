import { RELATIONS } from '../../src/relations/rules.js';

const OF_CPP_VALUES = [
  'assign-equal',
  'hash-agrees',
  'move-keeps',
  'operators-agree',
  'strict-order',
  'swap-exchanges',
];

/** The relations of which test/libraries/lawful has an instance. The others are tested on C++ classes, or found by experiment. */
export const C_RELATIONS = RELATIONS.filter((relation) => relation.suggest !== undefined)
  .map(({ name }) => name)
  .filter((name) => !OF_CPP_VALUES.includes(name));
