// contracts.toml, which each run writes anew. Its last line is a checksum of the rest.
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { contentId } from '../program/content-id.js';
import { readText, writeAtomically } from '../system/files.js';

const FILE = 'contracts.toml';
const SEAL = /^# checksum (\w+)\r?\n/m;

/** A copy that the user has edited is set aside, and never overwritten. */
export async function saveKnowledgeBase(out: string, text: string, note: (line: string) => void): Promise<void> {
  const path = join(out, FILE);
  const old = readText(path);
  const body = old.replace(SEAL, '').replaceAll('\r\n', '\n');
  if (existsSync(path) && SEAL.exec(old)?.[1] !== contentId(body)) {
    const aside = join(out, `contracts.edited-${contentId(old).slice(0, 8)}.toml`);
    await rename(path, aside);
    note(`Your edits to ${FILE} are kept as ${aside}. They take effect in the library's holdfast.contracts.toml.`);
  }
  await writeAtomically(path, `${text}# checksum ${contentId(text)}\n`);
}
