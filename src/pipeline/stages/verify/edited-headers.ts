// A header of the suite that the user has edited is kept. One from an earlier release may lack what new tests need.
import { isUtf8 } from 'node:buffer';
import { dirname } from 'node:path';
import { withHelpersFor } from '../../../emit/support-code.js';
import { isSource } from '../../../program/language.js';
import type { SuiteFolder } from '../../../store/suite-folder.js';
import type { Progress } from '../../../system/progress.js';

/** The new texts of the edited headers that gain helpers for the tests among `files`, by their paths. */
export function completedHeaders(
  current: SuiteFolder,
  files: Readonly<Record<string, string>>,
  progress: Progress,
): Record<string, string> {
  const entries = Object.entries(files);
  const completed = entries.flatMap(([name, own]) => {
    if (!name.endsWith('.h') || !current.has(name) || current.isByRun(name) || current.isByUnit(name)) return [];
    const bytes = Buffer.from(current.read(name), 'latin1');
    const tests = entries.filter(([file]) => isSource(file) && dirname(file) === dirname(name));
    const text = withHelpersFor(tests.map(([, code]) => code).join('\n'), bytes.toString(), own);
    if (text === bytes.toString()) return [];
    if (!isUtf8(bytes)) {
      progress.note(`Your own ${name} lacks helpers that the new tests need. Save it as UTF-8, or remove it`);
      return [];
    }
    progress.note(`Your own ${name} is kept, with the helpers that the new tests need added at its end`);
    return [[name, text] as const];
  });
  return Object.fromEntries(completed);
}
