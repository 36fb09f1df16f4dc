// Findings as SARIF 2.1.0.
import type { Place } from '../../program/api.js';
import type { ReportedFinding } from '../data.js';

export interface SarifFinding extends Pick<ReportedFinding, 'id' | 'kind' | 'reason' | 'witness'> {
  /** From the root of the repository. */
  readonly place: Place | undefined;
  readonly level: 'error' | 'warning' | 'note';
}

const RULES: Readonly<Record<ReportedFinding['kind'], string>> = {
  contract: 'A function breaks a promise of its docs or contracts',
  relation: 'Several calls together break a relation that should hold',
  crash: 'A valid call crashes, or has undefined behaviour',
  hang: 'A valid call does not end',
  leak: 'A valid sequence of calls leaks',
  difference: 'A call behaves otherwise than in the base version',
};

/** In a message, square brackets make a link and braces a placeholder. */
const literal = (text: string): string => text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');

function resultOf({ id, kind, reason, witness, place, level }: SarifFinding): object {
  const physicalLocation = place && {
    artifactLocation: { uri: place.file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
    region: { startLine: Math.max(1, place.line) },
  };
  return {
    ...{ ruleId: kind, level },
    message: {
      text: literal(`${reason}. Machine-generated finding ${id}${witness && `, with the witness ${witness}`}.`),
    },
    locations: physicalLocation ? [{ physicalLocation }] : [],
    partialFingerprints: { 'holdfastId/v1': id },
  };
}

export function sarifReport(findings: readonly SarifFinding[], version: string): string {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const run = { tool: { driver: { name: 'Holdfast', version, rules } }, results: findings.map(resultOf) };
  return `${JSON.stringify({ version: '2.1.0', runs: [run] }, null, 2)}\n`;
}
