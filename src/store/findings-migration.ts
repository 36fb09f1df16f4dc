// Release 0.1 had no findings.json. Its run.json lists the findings of the last job alone, and the others are only files.
import { existsSync, lstatSync } from 'node:fs';
import { join, parse } from 'node:path';
import { z } from 'zod';
import { identifiersIn, snake } from '../program/words.js';
import { filesUnder, readText } from '../system/files.js';
import { lineForFile, lineForText } from './checksums.js';
import { type FindingsRecord, LISTS, listedSchema, type StoredFinding, textBeside } from './finding-record.js';
import { jsonIn } from './json.js';
import { FINDING_MARK } from './records.js';

const lists = z.array(listedSchema).default([]);
const runSchema = z.object({
  ...{ library: z.string(), folder: z.string(), unit: z.unknown().optional() },
  ...{ findings: lists, doubtful: lists, known: lists },
});

/** One titled part of a finding's text, as one line. */
const partOf = (text: string, title: string): string | undefined =>
  new RegExp(`^${title} +(.*(\\n {10}.*)*)`, 'm').exec(text)?.[1]?.replace(/\s+/g, ' ');

/** From a witness and the text beside it. The witness of a report has no text. */
function fromFiles(out: string, witness: string, library: string): StoredFinding {
  const [source, text] = [readText(join(out, witness)), readText(join(out, textBeside(witness)))];
  const id = parse(witness).name;
  const heading = source.slice(0, source.indexOf('*/')).replace(/\s*\n \* ?/g, ' ');
  const expected = (
    partOf(text, 'Expected') ??
    /Expected: (.*) It ends/.exec(heading)?.[1] ??
    'the witness passes'
  ).replace(/\.$/, '');
  const command = /^ {2}(\S.* -o .*)$/m.exec(text)?.[1] ?? '';
  const subject = id.replace(/^report-|-\w{6}$/g, '');
  const guessed = source.includes('should hold') ? 'contract' : source.includes('alarm(') ? 'hang' : 'crash';
  return {
    ...{ id, witness, source, text, command, expected, rule: '', also: [], alsoExpected: [] },
    kind: listedSchema.shape.kind.catch(guessed).parse(/^.* \((\w+)\) in /.exec(text)?.[1]),
    functions: [...new Set(identifiersIn(source))].filter((name) => snake(name).replaceAll('_', '-') === subject),
    reason: `it is not so that ${expected}`,
    why: partOf(text, 'Why') ?? 'It is the witness of a report.',
    happened: partOf(text, 'Happened') ?? 'the witness failed',
    list: LISTS.find((name) => witness.startsWith(`findings/${name}/`)) ?? 'findings',
    library: /^.* \(\w+\) in (.*)/.exec(text)?.[1] ?? library,
    doubt: partOf(text, 'Doubt'),
    remark: partOf(text, 'Known') ?? partOf(text, 'Doubt'),
    needsSanitizers: !command || command.includes('-fsanitize'),
    // Nothing says which command found it, and the inside view builds either kind.
    isInternal: existsSync(join(out, 'suite/unit.json')),
    report: id.startsWith('report-') ? id : undefined,
  };
}

export function migrateFindings(out: string): FindingsRecord {
  const run = runSchema.safeParse(jsonIn(readText(join(out, 'run.json')))).data;
  const files = filesUnder(join(out, 'findings'))
    .map((name) => join('findings', name))
    .filter(
      (path) =>
        /^findings\/([a-z]+\/)?[a-z0-9-]+-[a-f0-9]{6}\.(c|cpp|txt)$/.test(path) && lstatSync(join(out, path)).isFile(),
    )
    .filter((path) => readText(join(out, path)).slice(0, 400).includes(FINDING_MARK));
  const differences = files.filter((path) => readText(join(out, path)).includes(': a witness for difference'));
  const library = run?.library ?? '';
  const listed = LISTS.flatMap((list) =>
    (run?.[list] ?? []).map(
      (each): StoredFinding => ({
        ...fromFiles(out, each.witness, library),
        ...each,
        ...{ list, library, needsSanitizers: each.command.includes('-fsanitize') },
      }),
    ),
  );
  const others = files.filter((path) => !differences.includes(path) && !listed.some(({ witness }) => witness === path));
  const unlisted = others.filter((path) => listedSchema.shape.witness.safeParse(path).success);
  return {
    ...{ format: 1, library, folder: run?.folder ?? '..', privateWitnesses: {} },
    findings: [...listed, ...unlisted.map((path) => fromFiles(out, path, library))],
    written: {
      findings: [
        ...listed.map(({ witness, source }) => lineForText(witness, source)),
        ...others.map((path) => lineForFile(out, path)),
      ],
      differences: differences.map((path) => lineForFile(out, path)),
    },
  };
}
