// How the witness of a model's failed assertion ends. It leaves without cleaning up, which no leak check then notices.
import { PASSED } from '../../emit/witness.js';
import { stringLiteral } from '../../program/c-text.js';

/** The lines that end the program with status 1 if `fails` is true. `claim` is what should hold. */
export const failingIf = (fails: string, claim: string): string[] => [
  `if (${fails}) {`,
  `    fputs(${stringLiteral(`should hold: ${claim}\nbut it is false\n`)}, stderr);`,
  '    _exit(1);',
  '}',
];

export const PASSING = [`puts("${PASSED}");`, 'fflush(stdout);', '_exit(0);'];
