// The warnings that a suite must compile without.
import { ProgramBuilder } from '../../exec/programs/build.js';
import type { TestSite } from '../../exec/programs/site.js';
import { type CompilerMessage, messagesIn } from './blame.js';

/** The mistakes that newer compilers refuse, whether or not the project asks for these warnings. */
const ALWAYS = ['-Wall', '-Wno-unused-function', '-Wno-deprecated-declarations', '-Wno-deprecated-non-prototype'];

/** By the command that found them out. */
const known = new Map<string, string[]>();

/** The project's warnings, less those that the site's compiler does not know. */
export async function knownWarnings(site: TestSite): Promise<string[]> {
  const wanted = [...ALWAYS, ...site.library.warnings];
  const command = [site.variant.compiler, '-fsyntax-only', ...wanted, '-x', 'c-header', '/dev/null'];
  const remembered = known.get(command.join(' '));
  if (remembered) return remembered;
  const { output } = await new ProgramBuilder(site).tool(command);
  const flags = wanted.filter((flag) => !output.includes(`'${flag}'`));
  known.set(command.join(' '), flags);
  return flags;
}

/** What the compiler of each site says of this text itself, under the project's warnings. Nothing is built. */
export async function warningsOf(sites: readonly TestSite[], file: string, text: string): Promise<CompilerMessage[]> {
  const messages: CompilerMessage[] = [];
  for (const site of sites) {
    const request = { text, flags: await knownWarnings(site), reviewer: site.variant.compiler };
    messages.push(...messagesIn((await new ProgramBuilder(site).compile(file, request)).output));
  }
  return messages.filter(({ places }) => places[0]?.file === file);
}
