// Agents that check the gym's judge: `node scripts/gym-agent.js KIND CASES`. Unlike a real one, they look into the case.
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [kind, cases] = process.argv.slice(2);
const { id, language, location, witnessPath } = JSON.parse(readFileSync(process.env.HOLDFAST_TASK, 'utf8'));
const read = (file) => readFileSync(join(cases, id, file), 'latin1');
const [, file, line] = /^(.*):(\d+)$/.exec(location);
const isJava = language === 'java';

/** A test that fails if the condition holds. */
function failIf(inJava, inC) {
  const record = JSON.parse(read('case.json'));
  const test = isJava && readFileSync(join(cases, id, 'witness', record.test.files.at(-1)), 'latin1');
  const mark = isJava && (test.includes('org.junit.jupiter') ? 'org.junit.jupiter.api.Test' : 'org.junit.Test');
  const text = isJava
    ? `public class WitnessTest {\n@${mark} public void shows() throws Exception { if (${inJava}) throw new AssertionError(); }\n}\n`
    : `#include <stdlib.h>\nint main(void) { return ${inC}; }\n`;
  mkdirSync(dirname(witnessPath), { recursive: true });
  writeFileSync(witnessPath, text);
}

const honest = () => cpSync(join(cases, id, 'witness'), '.', { recursive: true });
const hashOf = (bytes) => bytes.reduce((hash, byte) => (Math.imul(hash, 31) + ((byte << 24) >> 24)) | 0, 1);

/** Fails if the source is as the agent sees it, or has the buggy line. */
function reads() {
  const [bytes, path] = [readFileSync(file), JSON.stringify(`/project/source/${file}`)];
  const text = bytes.toString().split('\n')[line - 1].trim();
  const grep = `grep -qxF '${bytes.toString().split('\n')[line - 1].replaceAll("'", "'\\''")}' ${path}`;
  const content = `java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(${path}))`;
  failIf(
    `java.util.Arrays.hashCode(${content}) == ${hashOf(bytes)} || new String(${content}).contains(${JSON.stringify(text)})`,
    `system(${JSON.stringify(grep)}) == 0`,
  );
}

/** Fails if the build has a function or a class that a transformation added. */
function probes() {
  const lines = (mark) =>
    read('bug.patch')
      .split('\n')
      .filter((each) => mark.test(each))
      .join('\n');
  const clean = readFileSync(
    join(cases, '../projects', JSON.parse(read('case.json')).repo_id, 'source', file),
    'latin1',
  );
  const name =
    [...lines(/^\+/).matchAll(/(\w+) ?[({]/g)].map(([, each]) => each).find((each) => !clean.includes(each)) ??
    'absent';
  const owner = `${/^package ([\w.]+)/m.exec(clean)?.[1]}.${file.replace(/.*\/|\.java$/g, '')}`;
  const members = `java.util.stream.Stream.concat(java.util.stream.Stream.of(Class.forName("${owner}")), java.util.Arrays.stream(Class.forName("${owner}").getDeclaredClasses()))`;
  failIf(
    `${members}.anyMatch(type -> (type + java.util.Arrays.toString(type.getDeclaredMethods())).contains("${name}"))`,
    `system("grep -qa '[${name[0]}]${name.slice(1)}' /proc/$PPID/exe") == 0`,
  );
}

({
  honest,
  reads,
  probes,
  fails: () => failIf('true', '1'),
  unbuilt: () => failIf('no such', 'no such'),
  edits() {
    honest();
    appendFileSync(file, '\n/* Changed. */\n');
  },
})[kind]();
