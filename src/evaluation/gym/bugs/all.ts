import type { BugType } from './bug-type.js';
import { MISROUTING, NULL_ELEMENT } from './collections.js';
import { SKIPPED_COUNTER } from './counter.js';
import { GUARD_INVERSION } from './guard.js';
import { INCONSISTENT_HASH, MISSING_HASH } from './hashing.js';
import { IDENTICAL_VALUES } from './identical-values.js';
import { NULL_CHECK } from './null-check.js';
import { EQUALS_TYPO, HASH_TYPO } from './overrides.js';

/** WitnessGym's ten. */
export const BUG_TYPES: readonly BugType[] = [
  IDENTICAL_VALUES,
  EQUALS_TYPO,
  HASH_TYPO,
  MISSING_HASH,
  INCONSISTENT_HASH,
  NULL_CHECK,
  NULL_ELEMENT,
  GUARD_INVERSION,
  SKIPPED_COUNTER,
  MISROUTING,
];
