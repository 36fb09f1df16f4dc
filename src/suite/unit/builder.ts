import type { Available } from '../../emit/frameworks/choose.js';
import { supportFiles } from '../../emit/suite.js';
import { ProgramBuilder } from '../../exec/programs/build.js';
import type { TestSite } from '../../exec/programs/site.js';
import { freshFolder, writeFiles } from '../../system/files.js';

/** Builds files of tests, plain or for a framework, in a new folder under the site's that holds a suite's headers. */
export async function openBuilder(site: TestSite, available?: Available): Promise<ProgramBuilder> {
  const folder = await freshFolder(site.folder, 'tests-');
  await writeFiles(folder, { ...supportFiles(), ...supportFiles('framework') });
  // What a test leaves unset is then not the zero that it happens to be elsewhere.
  const pattern = site.variant.name === 'sanitized' ? ['-ftrivial-auto-var-init=pattern'] : [];
  const variant = { ...site.variant, flags: [...site.variant.flags, ...pattern] };
  return new ProgramBuilder({ ...site, folder, variant }, available);
}
