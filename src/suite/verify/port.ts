// Takes a verified plain suite to a framework, and proves it again in that form.
import { readdir } from 'node:fs/promises';
import pMap from 'p-map';
import type { Available } from '../../emit/frameworks/choose.js';
import { FrameworkPrinter } from '../../emit/frameworks/suite.js';
import { callsProperty, isTestFunction, printSuite, type Suite } from '../../emit/suite.js';
import { ProgramBuilder } from '../../exec/programs/build.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { TestCase } from '../../program/test-case.js';
import { frameworkLink } from '../../exec/programs/framework.js';
import type { TestSite } from '../../exec/programs/site.js';
import { firstError } from '../../system/diagnostics.js';
import { freshFolder, writeFiles } from '../../system/files.js';
import { blameFailures, blameLink, blameMessages, messagesIn } from './blame.js';
import { type Objection, orAgainstAll, verifyInRounds } from './loop.js';
import type { Verified } from './verify.js';

export interface Ported extends Verified {
  /** The same tests as whole programs, which make the same calls. */
  readonly plain: Suite;
}

const WARNINGS = ['-Wall', '-Wextra', '-Wno-deprecated-declarations'];

class FrameworkVerifier {
  /** Set once a test has left a file although none of its calls takes a path. Every test then gets a temporary folder. */
  private allNeedFolders = false;
  private readonly builder: ProgramBuilder;

  constructor(
    private readonly printer: FrameworkPrinter,
    private readonly site: TestSite,
    private readonly available: Available,
    fileCount: number,
  ) {
    this.builder = new ProgramBuilder(site, available, fileCount);
  }

  /** Compiles the files, the longest first, with clang and past gcc. */
  private async compile({ programs, files, tests }: Suite): Promise<Objection<TestCase>[]> {
    const { toolchain, jobs } = this.site.machine;
    const compileFile = async (file: string, reviewer?: string): Promise<Objection<TestCase>[]> => {
      const { ok, output } = await this.builder.compile(file, { flags: WARNINGS, reviewer });
      const own = tests.filter((each) => each.file === file);
      const messages = messagesIn(output).map(({ text, places, requiredFrom }) => ({
        text,
        places: [...requiredFrom, ...places],
      }));
      const found = blameMessages(messages, own, 'the C++ compiler');
      // The library may be one that gcc cannot read at all.
      return ok || reviewer
        ? found
        : orAgainstAll(found, own, `it does not build as C++: ${firstError(output)}`, 'build');
    };
    const tasks = programs
      .toSorted((a, b) => (files[b]?.length ?? 0) - (files[a]?.length ?? 0))
      .flatMap((file) => [() => compileFile(file), ...(toolchain.gcc ? [() => compileFile(file, toolchain.gcc)] : [])]);
    const framework = (): Promise<Objection<TestCase>[]> => frameworkLink(this.site, this.available).then(() => []);
    const objections = await pMap([framework, ...tasks], (task) => task(), { concurrency: jobs });
    return objections.flat();
  }

  async examine(tests: readonly TestCase[]): Promise<{ suite: Suite; objections: Objection<TestCase>[] }> {
    const suite = await this.printer.print(tests, this.allNeedFolders);
    await writeFiles(this.site.folder, suite.files);
    const objections = await this.compile(suite);
    if (objections.length > 0 || suite.tests.length === 0) return { suite, objections };
    const { program, output } = await this.builder.link(suite.programs);
    if (!program) {
      const reason = `it does not link: ${firstError(output)}`;
      return { suite, objections: orAgainstAll(blameLink(output, suite.tests, reason), suite.tests, reason, 'build') };
    }
    const cwd = await freshFolder(this.site.folder, 'current-');
    const { failures } = await program.runTests(
      suite.tests.map(({ name }) => name),
      { cwd },
    );
    if (!this.allNeedFolders && (await readdir(cwd)).length > 0) {
      this.allNeedFolders = true;
      return this.examine(tests);
    }
    return {
      suite,
      objections: blameFailures(failures, suite.tests, `it fails with ${this.available.framework.title}`),
    };
  }
}

/**
 * Prints the tests for the framework, builds them with clang's sanitizers and past gcc's warnings, and runs them once.
 * A sequence that fails there is dropped. A program that was written as source stays the whole program that it was.
 */
export async function port(
  spec: ApiSpec,
  sanitized: TestSite,
  available: Available,
  verified: Verified,
): Promise<Ported> {
  const site = { ...sanitized, folder: await freshFolder(sanitized.folder, 'framework-') };
  const printer = await FrameworkPrinter.open(spec, site, available);
  const verifier = new FrameworkVerifier(printer, site, available, verified.suite.programs.length);
  const all = verified.suite.tests.map(({ test }) => test);
  const { tests, dropped, last } = await verifyInRounds(
    all.filter((test) => isTestFunction(test) && !callsProperty(test)),
    verifier,
  );
  const whole = all.filter((test) => (test.kind === 'source' || callsProperty(test)) && !tests.includes(test));
  return {
    dropped: [...verified.dropped, ...dropped.filter(({ test }) => test.kind === 'sequence')],
    plain: printSuite(spec, site.library, [...tests, ...whole]),
    suite: printer.complete(last.suite, whole),
  };
}
