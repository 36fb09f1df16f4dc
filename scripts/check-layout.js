// The rules of src/ that no linter has: imports go only down the folders, program/ does no I/O, and no two types share a name.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** From top to bottom, as in docs/architecture.md. */
const FOLDERS = [
  ...['cli', 'evaluation', 'pipeline', 'report', 'llm', 'suite', 'findings', 'search', 'relations'],
  ...['emit', 'contracts', 'store', 'distributed', 'exec', 'source', 'build', 'system', 'program'],
];
const IMPORT = /(?:\bfrom |^import |\bimport\()'([^']+)'/gm;
const TYPE = /^(?:export )?(?:abstract )?(?:class|interface|type) (\w+)(?=[ <]|$)/gm;

const rowOf = (path) => FOLDERS.indexOf(path.split('/')[0]);
const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
const types = new Map();
const problems = [];

for (const file of files) {
  const text = readFileSync(join('src', file), 'utf8');
  const complain = (problem) => problems.push(`src/${file}: ${problem}`);
  if (rowOf(file) < 0) complain('its folder is not listed in scripts/check-layout.js');
  for (const [, name] of text.matchAll(IMPORT)) {
    if (name.startsWith('.') && rowOf(join(dirname(file), name)) < rowOf(file))
      complain(`${name} is in a folder above its own`);
    if (file.startsWith('program/') && name.startsWith('node:') && name !== 'node:crypto')
      complain(`program/ does no I/O, so it may not import ${name}`);
  }
  for (const [, name] of text.matchAll(TYPE)) {
    if (types.has(name)) complain(`src/${types.get(name)} has a type called ${name} too`);
    else types.set(name, file);
  }
}

console.log([...problems, `Layout: ${files.length} files, ${problems.length} problems`].join('\n'));
process.exitCode = files.length > 0 && problems.length === 0 ? 0 : 1;
