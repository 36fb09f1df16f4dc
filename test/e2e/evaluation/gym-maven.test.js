import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agent, built, judgeOf, recordsIn, writes } from '../../support/gym.js';
import { contentsOf, fixture, folderWith } from '../../support/projects.js';

it('builds and scores a Maven project of two modules, with JUnit 4 and 5', async () => {
  const { out, summary } = await built(
    fixture('hamper'),
    '--cases',
    '2',
    '--depth',
    '1',
    '--types',
    'skipped-counter,hash-typo',
  );
  expect(summary.leftOut).toEqual([
    { test: 'hamper.ItemTest#needsAFileThatIsGone', reason: expect.stringContaining('FileNotFound') },
  ]);
  expect(
    recordsIn(out)
      .map(({ module_root, test }) => `${module_root} ${test.id}`)
      .toSorted(),
  ).toEqual(['core hamper.ItemTest#countsWithinBounds', 'shop hamper.ShopTest#jamsHashAlike']);
  const [judge, seen] = [await judgeOf(out, 'skipped-counter'), join(folderWith(), 'copy')];
  expect(await judge(`cp -r . ${seen}; ${agent('honest', out)}`)).toBe('validated');
  expect(contentsOf(seen)['core/src/test/java/hamper/ItemTest.java'].match(/(?<=void )\w+/g)).toEqual([
    'countsNothingOfNothing',
  ]);
  expect(existsSync(join(seen, 'core/target'))).toBe(false);
  expect(await judge(agent('probes', out))).toBe('fails without the bug');
  // It would fail wherever the bytes of the class that runs could be read, and were not the clean ones.
  const compares = `public class WitnessTest { @org.junit.Test public void shows() throws Exception {
    String name = "hamper/Item.cl" + "ass";
    byte[] found = ClassLoader.getSystemResourceAsStream(name).readAllBytes();
    byte[] clean = java.nio.file.Files.readAllBytes(java.nio.file.Path.of("target/classes", name));
    org.junit.Assert.assertArrayEquals(clean, found);
  } }`;
  expect(await judge(writes('core/src/test/java/hamper/WitnessTest.java', compares))).toBe(
    'passes on the buggy project',
  );
});
