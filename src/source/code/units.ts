// Which of a library's sources are read for facts, so that a large library costs a bounded time.
import { statSync } from 'node:fs';
import { isCppSource } from '../../program/language.js';
import type { Unit } from '../../build/flags.js';
import type { Library } from '../../build/library.js';

/** In bytes of C. The headers that a file includes cost about as much as PER_FILE more, and most of a C++ file's time. */
const BUDGET = 12 << 20;
const PER_FILE = { c: 20 << 10, cpp: 200 << 10 };

/** The library's own units, as far as the budget goes. The functions in the others have no facts. */
export function unitsToRead({ units }: Library): Unit[] {
  let left = BUDGET;
  return units.filter(({ own, file }) => {
    const cost = own ? statSync(file).size + (isCppSource(file) ? PER_FILE.cpp : PER_FILE.c) : Infinity;
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}
