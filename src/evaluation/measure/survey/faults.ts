// The faults that the gym's bug types can put into a library, and its text with some of them.
import { lineFinder } from '../../../program/c-source.js';
import { contentId } from '../../../program/content-id.js';
import { firstOfEach, groupBy } from '../../../program/lists.js';
import { type Mutant, oneLine, withSwitches } from '../../../program/mutant.js';
import { type Edit, edited } from '../../../program/text-edit.js';
import { packageFile, readBytes } from '../../../system/files.js';
import { BUG_TYPES } from '../../gym/bugs/all.js';
import type { InjectionSite } from '../../gym/bugs/bug-type.js';
import type { FileTexts } from '../../gym/source/files.js';
import { ProjectParser } from '../../gym/source/parser.js';
import { routinesIn } from '../../gym/source/routines.js';
import { bugIn } from '../../gym/source/template.js';
import { inSeededOrder } from './split.js';

export interface InjectedFault extends Edit {
  /** A hash of the edit. */
  readonly id: string;
  /** The id of the gym's bug type. */
  readonly type: string;
  readonly file: string;
  readonly function: string;
  readonly line: number;
  readonly lastLine: number;
  readonly form: Mutant['form'];
}

/** None for a bug that changes declarations, since no switch could turn it off. */
function faultAt(type: string, site: InjectionSite, lineAt: (offset: number) => number): InjectedFault[] {
  const { source, name } = site.routine;
  const mark = bugIn(site.template().get(source.file) ?? '');
  if (!mark || mark.clean === mark.buggy) return [];
  const edit = { file: source.file, start: mark.start, end: mark.start + mark.clean.length, text: mark.buggy };
  const place = { function: name, line: lineAt(edit.start), lastLine: lineAt(edit.end) };
  return [{ id: contentId([edit, mark.clean]).slice(0, 10), type, form: mark.kind, ...place, ...edit }];
}

export async function possibleFaults(texts: FileTexts): Promise<InjectedFault[]> {
  const parser = await ProjectParser.open(texts);
  const files = [...texts].flatMap(([file, text]) => parser.read(file, text) ?? []);
  const routines = files.flatMap(routinesIn);
  const faults = [...groupBy(routines, ({ source }) => source)].flatMap(([{ text }, own]) => {
    const lineAt = lineFinder(text);
    return BUG_TYPES.flatMap((type) =>
      own.flatMap((routine) => type.sitesIn(routine, routines)).flatMap((site) => faultAt(type.id, site, lineAt)),
    );
  });
  return firstOfEach(faults, ({ id }) => id);
}

/** In a seeded order in which the bug types take turns, since guards alone have most of the sites. */
export function spreadOverTypes(faults: readonly InjectedFault[], seed: number): InjectedFault[] {
  const shuffled = inSeededOrder(faults, seed, ({ id }) => id);
  return [...groupBy(shuffled, ({ type }) => type).values()]
    .flatMap((ofType) => ofType.map((fault, turn) => ({ fault, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ fault }) => fault);
}

const changing = (
  texts: FileTexts,
  faults: readonly InjectedFault[],
  change: (text: string, own: readonly InjectedFault[]) => string,
): FileTexts =>
  new Map([...groupBy(faults, ({ file }) => file)].map(([file, own]) => [file, change(texts.get(file) ?? '', own)]));

/** The files that the faults change. Nothing marks the edits. */
export const withFaults = (texts: FileTexts, faults: readonly InjectedFault[]): FileTexts =>
  changing(texts, faults, edited);

/** The number of the switch that turns a fault on. */
export const switchOf = (fault: InjectedFault, faults: readonly InjectedFault[]): number => faults.indexOf(fault) + 1;

/** The same files with each fault behind a switch, as mutants are. Every line keeps its number. */
export function withFaultsSwitched(texts: FileTexts, faults: readonly InjectedFault[]): FileTexts {
  const prelude = readBytes(packageFile('runtime/mutants.h'));
  const asMutant = (fault: InjectedFault): Mutant => ({
    ...fault,
    ...{ id: switchOf(fault, faults), operator: 'structural', original: '', replacement: oneLine(fault.text) },
  });
  return changing(
    texts,
    faults,
    (text, own) => `${prelude}#line 1\n${withSwitches(text, own.map(asMutant)).replace(/^\xef\xbb\xbf/, '')}`,
  );
}
