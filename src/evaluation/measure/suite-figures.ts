// What can be read from a plain suite's files, apart from the code that wrote them.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isSource } from '../../program/language.js';
import { readBytes } from '../../system/files.js';
import { medianOf } from './table.js';

export const programsIn = (suite: string): string[] => readdirSync(suite).filter(isSource);

export const matchesIn = (suite: string, pattern: RegExp): string[] =>
  programsIn(suite).flatMap((file) => readBytes(join(suite, file)).match(pattern) ?? []);

export const medianLines = (suite: string): number =>
  medianOf(matchesIn(suite, /^static void \w+\((void)?\) \{\n[^]*?^\}/gm).map((body) => body.split('\n').length));
