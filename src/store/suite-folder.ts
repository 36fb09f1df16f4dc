// Tells the files of a suite that are as Holdfast wrote them from those that the user added or changed.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes } from '../system/files.js';
import { checksumOf } from './checksums.js';
import { manifestOf } from './suite-files.js';
import { loadUnitRecord, type UnitRecord } from './unit-record.js';

/** Its lists are read once, and its files at each question. */
export class SuiteFolder {
  /** The lines of generated.sha256, which `holdfast run` keeps. */
  readonly manifest: readonly string[];
  /** The entries of unit.json, which `holdfast unit` keeps. */
  readonly units: UnitRecord['files'];

  constructor(readonly path: string) {
    this.manifest = manifestOf(path);
    this.units = loadUnitRecord(path).files;
  }

  has(name: string): boolean {
    return existsSync(join(this.path, name));
  }

  /** With one character for each byte. */
  read(name: string): string {
    return readBytes(join(this.path, name));
  }

  /** Whether `holdfast run` wrote the file as it stands. */
  isByRun(name: string): boolean {
    return this.has(name) && this.manifest.includes(`${checksumOf(this.read(name))}  ${name}`);
  }

  /** Whether `holdfast unit` wrote the file as it stands. A header may be by both commands. */
  isByUnit(name: string): boolean {
    return this.has(name) && this.units[name]?.sha256 === checksumOf(this.read(name));
  }
}
