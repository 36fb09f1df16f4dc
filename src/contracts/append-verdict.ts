// Adds a verdict to the user's own contracts file.
import { existsSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { parse, stringify } from 'smol-toml';
import type { Verdict } from './user-file.js';
import { UsageError } from '../system/errors.js';
import { sync } from '../system/files.js';

const OPENING = '# Your own contracts and verdicts, which win over what Holdfast works out.\nformat = 1\n';

function entryText({ witness, ...rest }: Verdict): string {
  // A literal string keeps the program readable.
  const isLiteral = witness !== undefined && !/'''|[^\n -~]/.test(witness);
  const table = stringify({ verdicts: [{ ...rest, ...(witness !== undefined && !isLiteral && { witness }) }] });
  return `${table.trim()}\n${isLiteral ? `witness = '''\n${witness}'''\n` : ''}`;
}

/** It only appends, so the file keeps its bytes, its owner and its links. The caller has read it, and so knows it for UTF-8. */
export async function appendVerdict(path: string, verdict: Verdict): Promise<void> {
  const bytes = existsSync(path) ? await readFile(path) : Buffer.alloc(0);
  const old = new TextDecoder().decode(bytes);
  const lines = `${old === '' ? OPENING : old.endsWith('\n') ? '' : '\n'}\n${entryText(verdict)}`;
  const addition = old.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines;
  try {
    parse(old + addition);
  } catch {
    throw new UsageError(
      `${path} holds its verdicts as an inline array, which cannot be added to.`,
      'Write each as a [[verdicts]] table.',
    );
  }
  const file = await open(path, 'a');
  try {
    await file.appendFile(addition);
    await file.sync();
  } catch (error) {
    // A full disk must not leave half a table.
    await file.truncate(bytes.length);
    throw error;
  } finally {
    await file.close();
  }
  await sync(dirname(path));
}
