// Findings as SARIF 2.1.0, with all that GitHub's code scanning requires of it.
import { reasonsOn } from '../../findings/text.js';
import type { Place } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import { percentSure } from '../../program/share.js';
import type { ReportedFinding } from '../data.js';

export interface SarifFinding extends Pick<ReportedFinding, 'id' | 'reason' | 'witness' | 'confidence' | 'reasons'> {
  readonly kind: ReportedFinding['kind'] | 'declaration';
  /** From the root of the repository, with the length of the line. */
  readonly place: Place & { readonly length: number };
  readonly level: 'error' | 'warning' | 'note';
}

const REPRODUCE = "The witness that the message names is a short program in Holdfast's output folder.";
const JUDGE = 'Mend the library, or give a finding of `holdfast run` a verdict with `holdfast triage`.';

const RULES: Readonly<Record<SarifFinding['kind'], { short: string; full: string; help: string }>> = {
  contract: {
    short: 'A function breaks a promise of its docs or contracts',
    full: 'After a valid call, something is false that the documentation or holdfast.contracts.toml says must hold.',
    help: `${REPRODUCE} It prints what should hold, and the values that it found. ${JUDGE}`,
  },
  relation: {
    short: 'Several calls together break a relation that should hold',
    full:
      'Functions that belong together, such as a setter and its getter or an encoder and its decoder, disagree ' +
      'for some valid input.',
    help: `${REPRODUCE} It prints what should hold, and the values that it found. ${JUDGE}`,
  },
  crash: {
    short: 'A valid call crashes, or has undefined behaviour',
    full: 'Calls that seem valid end in a signal, or in a report of a sanitizer.',
    help: `${REPRODUCE} Build it and the library with -fsanitize=address,undefined. ${JUDGE}`,
  },
  hang: {
    short: 'A valid call does not end',
    full: 'A call that seems valid, and is given little to do, is still running after several seconds.',
    help: `${REPRODUCE} An alarm ends it if the call does not return. ${JUDGE}`,
  },
  leak: {
    short: 'A valid sequence of calls leaks',
    full: 'Memory that the library allocated is lost, although the caller released every object that it was given.',
    help: `${REPRODUCE} Build it and the library with -fsanitize=address. ${JUDGE}`,
  },
  difference: {
    short: 'A call behaves otherwise than in the base version',
    full:
      'The same calls give another value, or end in another way, than in the base version. It is an error where ' +
      'that is newly broken, and otherwise may be what the change meant.',
    help:
      `${REPRODUCE} It passes against the base version and fails against this one. Check that the change meant ` +
      'that.',
  },
  declaration: {
    short: 'A public declaration was removed, or differs from that of the base version',
    full:
      'A function, header or type was removed, a constant has another value, or a struct has another layout. ' +
      'Programs that use it no longer build, or must be built again.',
    help:
      'Restore the declaration, or release the change as an incompatible one. Removing a function that the base ' +
      'version marks as deprecated is no error.',
  },
};

/** GitHub refuses a file with more. */
const MOST_RESULTS = 25_000;
const ROOT = '%SRCROOT%';

/** In a message, square brackets make a link and braces a placeholder. */
const literal = (text: string): string => text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');

function resultOf({ id, kind, reason, witness, place, level, confidence, reasons }: SarifFinding): object {
  const rank = confidence === undefined ? undefined : percentSure(confidence);
  const [pro, contra] = [reasonsOn('for', reasons), reasonsOn('against', reasons)];
  const sentences = [
    reason,
    `Machine-generated finding ${id}${witness && `, with the witness ${witness}`}`,
    ...(rank === undefined ? [] : [`Confidence: ${rank}%`]),
    ...(pro ? [`For: ${pro}`] : []),
    ...(contra ? [`Against: ${contra}`] : []),
  ];
  const physicalLocation = {
    artifactLocation: { uri: place.file.split('/').map(encodeURIComponent).join('/'), uriBaseId: ROOT },
    region: { startLine: place.line, startColumn: 1, endLine: place.line, endColumn: place.length + 1 },
  };
  return {
    ...{ ruleId: kind, level, rank },
    message: { text: literal(`${sentences.join('. ')}.`) },
    locations: [{ physicalLocation }],
    // GitHub reads only the first. A hash of the line's text would make one alert of two findings in one function.
    partialFingerprints: { primaryLocationLineHash: `${contentId(id)}:1`, 'holdfastId/v1': id },
  };
}

export function sarifReport(findings: readonly SarifFinding[], version: string): string {
  const rules = Object.entries(RULES).map(([id, { short, full, help }]) => ({
    id,
    shortDescription: { text: short },
    fullDescription: { text: full },
    help: { text: help, markdown: help },
  }));
  const errorsFirst = findings.toSorted((a, b) => Number(b.level === 'error') - Number(a.level === 'error'));
  const run = {
    tool: { driver: { name: 'Holdfast', version, rules } },
    originalUriBaseIds: { [ROOT]: { description: { text: 'The root of the repository.' } } },
    columnKind: 'utf16CodeUnits',
    results: errorsFirst.slice(0, MOST_RESULTS).map(resultOf),
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}
