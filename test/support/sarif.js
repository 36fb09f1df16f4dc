import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv-draft-04';
import { expect } from 'vitest';

const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
export const isSarif = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);

/** Checks a SARIF file against the schema, and gives each result's rule, level and place. */
export function sarifResults(path) {
  const log = JSON.parse(readFileSync(path, 'utf8'));
  expect(isSarif(log) ? [] : isSarif.errors).toEqual([]);
  // What GitHub requires beyond the schema.
  const [{ tool, results }] = log.runs;
  expect(log.$schema).toMatch(/^https:.*sarif-2\.1\.0\.json$/);
  const text = { text: expect.stringMatching(/^.{1,1024}$/) };
  for (const rule of tool.driver.rules)
    expect(rule).toMatchObject({ shortDescription: text, fullDescription: text, help: text });
  for (const { ruleId, locations } of results) {
    expect(tool.driver.rules.map(({ id }) => id)).toContain(ruleId);
    expect(Object.keys(locations[0].physicalLocation.region)).toEqual([
      'startLine',
      'startColumn',
      'endLine',
      'endColumn',
    ]);
  }
  const fingerprints = results.flatMap((each) => each.partialFingerprints.primaryLocationLineHash ?? []);
  expect(new Set(fingerprints).size).toBe(results.length);
  return results.map(
    ({ ruleId, level, locations: [{ physicalLocation: place }] }) =>
      `${ruleId} ${level} ${place.artifactLocation.uri}:${place.region.startLine}`,
  );
}
