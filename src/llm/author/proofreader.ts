import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { knownWarnings } from '../../suite/verify/verify.js';
import { runTool } from '../../build/variants.js';
import { userFlags } from '../../exec/harness/build.js';
import type { TestSite } from '../../exec/programs/site.js';
import { parseDiagnostics } from '../../system/diagnostics.js';
import { type Proven, type Publishing, printTest } from './publish.js';
import { declaratorsOf, nameDeclaredBy } from '../../source/syntax-tree.js';

interface Warning {
  readonly reason: string;
  readonly code: string | undefined;
}

/** Compiles a program as it would stand in the suite, with the project's warnings, while a repair can still be asked for. */
export class Proofreader {
  private readonly flags = new Map<TestSite, Promise<string[]>>();

  constructor(private readonly sites: readonly TestSite[]) {}

  private async warningsAt(site: TestSite, file: string, text: string): Promise<Warning[]> {
    const { machine, library, folder, variant } = site;
    const flags = this.flags.get(site) ?? knownWarnings(site);
    this.flags.set(site, flags);
    await writeFile(join(folder, file), text);
    const { output } = await runTool(machine, library, folder, [
      variant.compiler,
      '-fsyntax-only',
      ...(await flags),
      ...userFlags(library),
      file,
    ]);
    return parseDiagnostics(output)
      .filter((each) => each.severity !== 'note' && basename(each.file) === file)
      .map((each) => ({
        reason: `the project's compiler warns: ${each.text}`,
        code: text.split('\n')[each.line - 1]?.trim(),
      }));
  }

  /** A variable that is only unused draws no objection, since the test can say that it is. */
  async read(publishing: Publishing, proven: Proven): Promise<{ unused: string[]; objection: Warning | undefined }> {
    const { program } = proven;
    const { text } = printTest(publishing, proven);
    const warnings: Warning[] = [];
    for (const site of this.sites) warnings.push(...(await this.warningsAt(site, `draft_${program.id}.c`, text)));
    const declared = program.statements.flatMap(({ node }) =>
      node.type === 'declaration' ? declaratorsOf(node).map(nameDeclaredBy) : [],
    );
    const unusedIn = ({ reason }: Warning): string | undefined =>
      declared.find(
        (name) =>
          reason.includes(`unused variable '${name}'`) || reason.includes(`variable '${name}' set but not used`),
      );
    return {
      unused: [...new Set(warnings.flatMap((each) => unusedIn(each) ?? []))],
      objection: warnings.find((each) => !unusedIn(each)),
    };
  }
}
