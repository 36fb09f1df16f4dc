import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { renderReport } from '../../../src/report/html.js';
import { contrasts, launchBrowser, openPage, unfoldAll } from '../../support/browser.js';
import { EMPTY, largeReport, TYPICAL } from '../../support/reports.js';

const HOSTILE = `"'></code></pre></title></style></script><script>alert(1)</script><img src=x.png onerror=alert(2)><!-- &amp; */ $& ]]>`;

/** The data with each of its strings changed. */
function mapStrings(value, change) {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change));
  if (typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapStrings(each, change)]));
}

function stringsIn(value) {
  const found = [];
  mapStrings(value, (text) => found.push(text.trimEnd()));
  return found;
}

const withSource = (text, uncovered = []) => ({ ...EMPTY, sources: [{ ...TYPICAL.sources[0], text, uncovered }] });

describe('report.html in a browser', () => {
  let browser, typical, scriptless, tab;
  beforeAll(async () => {
    browser = await launchBrowser();
    typical = await renderReport(TYPICAL);
    scriptless = await openPage(browser, typical, { javaScriptEnabled: false });
    await unfoldAll(scriptless.page);
    tab = await openPage(browser, typical);
  });
  afterAll(() => browser?.close());

  // A new tab costs far more than a new page in an open one.
  const load = (...args) => tab.load(...args);
  const open = async (data, options) => load(data === TYPICAL ? typical : await renderReport(data), options);
  const shown = async (page, selector) => (await page.locator(selector).innerText()).replace(/\s+/g, ' ');
  const isInView = (locator) =>
    locator.evaluate((element) => {
      const { left, top } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + 5, top + 5));
    });

  test('it asks for nothing, and links only to its own parts', async () => {
    const { page, troubles } = await open(TYPICAL);
    await unfoldAll(page);
    const targets = await page
      .locator('[href], [src]')
      .evaluateAll((all) => all.map((each) => each.getAttribute('href')));
    expect(targets.length).toBeGreaterThan(20);
    for (const target of new Set(targets)) expect(await page.locator(target).count()).toBe(1);
    expect(troubles).toEqual([]);
  });

  test('its policy stops markup that is not its own', async () => {
    const intruders = '<script>document.title = "ran"</script><style>h1 { display: none }</style><img src="x.png">';
    const { page, troubles } = await load((await renderReport(EMPTY)).replace('<body>', `<body>${intruders}`));
    expect(await page.title()).toBe('nothing · Holdfast report');
    expect(await page.locator('h1').isVisible()).toBe(true);
    expect(troubles.filter((each) => each.includes('Content Security Policy'))).toHaveLength(3);
  });

  test('hostile text in every field stays text', async () => {
    let serial = 0;
    const hostile = mapStrings(TYPICAL, () => `${HOSTILE} (${serial++})`);
    const { page, troubles } = await open(hostile);
    await unfoldAll(page);
    const text = await page.locator('body').textContent();
    expect(stringsIn(hostile).filter((each) => !text.includes(each))).toEqual([]);
    expect(await page.title()).toBe(`${hostile.library} · Holdfast report`);
    expect(await page.locator('script, style, img, [onerror]').count()).toBe(2);
    expect(await page.locator('main > section').count()).toBe(5);
    expect(troubles).toEqual([]);
  });

  test('characters that would vanish or reorder the text are spelled out', async () => {
    const { page } = await open({ ...withSource('int a\u202e;\0\n'), library: 'né\u202e\x1b' });
    expect(await page.locator('h1').textContent()).toBe('né<U+202E><U+001B>');
    expect(await page.locator('.listing').textContent()).toBe('int a<U+202E>;<U+0000>\n');
  });

  test.each([
    ['#findings', [TYPICAL.findings, TYPICAL.doubtful, TYPICAL.known], []],
    ['#functions', TYPICAL.functions, ['96,410 calls 3 tests 3 contracts', 'ensures result < size broken']],
    ['#source', TYPICAL.sources, ['76.9% of lines 70.0% of branches', 'Never run 39–41 55–62']],
    ['#tests', TYPICAL.tests, []],
    ['#coverage', [], ['172 edges', '60 s and 183,000 sequences', 'last rose at 39 s']],
    [
      'header',
      TYPICAL.library,
      [
        '183,000 call sequences, with seed 7',
        'Findings 3',
        '120 assertions',
        '75.0% 3 of 4',
        '84.0% 63 of 75',
        '75.9% 41 of 54',
      ],
    ],
  ])('%s shows its data, even with scripts off', async (part, data, figures) => {
    const text = await shown(scriptless.page, part);
    for (const each of [...stringsIn(data), ...figures]) expect(text).toContain(each.replace(/\s+/g, ' '));
  });

  test('findings come unfolded and highlighted, the others folded, and all are marked as machine-generated', async () => {
    const { page } = await open(TYPICAL);
    const text = await shown(page, '#findings');
    for (const { reason } of TYPICAL.findings) expect(text).toContain(reason);
    for (const { reason } of [...TYPICAL.doubtful, ...TYPICAL.known]) expect(text).not.toContain(reason);
    expect(await page.locator('#findings summary', { hasText: 'machine-generated' }).count()).toBe(5);
    const colours = await page
      .locator('#finding-1 .code span')
      .evaluateAll((all) => all.map((each) => getComputedStyle(each).color));
    expect(new Set(colours).size).toBeGreaterThan(3);
  });

  test('lines keep their numbers and marks across comments, odd line ends and a huge line', async () => {
    const huge = 'a'.repeat(400_000);
    const { page } = await open(withSource(`/* one\r\ntwo */\rint three;\n\n${huge}\nreturn 6;`, [3, 6]));
    const lines = await page.locator('[data-line]').allTextContents();
    expect(lines).toEqual(['/* one', 'two */', 'int three;', '', huge, 'return 6;'].map((line) => `${line}\n`));
    expect(await page.locator('.listing .c-comment').allTextContents()).toEqual(['/* one', 'two */']);
    expect(await page.locator('.listing mark').allTextContents()).toEqual(['int three;\n', 'return 6;\n']);
  });

  test('a stretch of uncovered lines goes on over a blank line, and ends at code that ran', async () => {
    const { page } = await open(withSource('a();\n\nb();\nc();\nd();\n', [1, 3, 5]));
    expect(await page.locator('.jumps a').allTextContents()).toEqual(['1–3', '5']);
  });

  test('a link unfolds its target, even one that a filter hides', async () => {
    const { page } = await open(TYPICAL);
    await page.locator('#functions input').fill('LOAD');
    expect(await page.locator('#functions .item:visible .name code').allTextContents()).toEqual(['pantry_load']);
    expect(await shown(page, '#functions [role=status]')).toBe('1 of 4');
    await page.locator('#finding-1').getByRole('link', { name: 'pantry_format' }).click();
    await page.locator('#function-2').getByRole('link', { name: TYPICAL.tests[1].name }).click();
    expect(await isInView(page.locator('#test-2 .code'))).toBe(true);
  });

  test.each([
    ['light', 'rgb(246, 247, 249)'],
    ['dark', 'rgb(16, 19, 25)'],
  ])('all text is readable in the %s scheme', async (colorScheme, background) => {
    const { page } = await open({ ...TYPICAL, interrupted: true }, { colorScheme });
    await unfoldAll(page);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
    expect(await shown(page, 'header')).toContain('interrupted');
    const measured = await contrasts(page);
    expect(measured.length).toBeGreaterThan(500);
    expect(measured.filter(({ ratio }) => !(ratio >= 4.5))).toEqual([]);
  });

  test.each([320, 768, 1600])(
    'at %i pixels it has one chart, and long words stay inside their boxes',
    async (width) => {
      const lengthen = (text) => (text.length > 10 ? text + '_long'.repeat(30) : text);
      const { page } = await open(mapStrings(TYPICAL, lengthen), { width });
      await unfoldAll(page);
      expect(await page.locator('.chart:visible .series').count()).toBe(3);
      const overflowing = await page
        .locator('html, nav .column, .panel, summary')
        .evaluateAll((all) =>
          all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.outerHTML.slice(0, 80)),
        );
      expect(overflowing).toEqual([]);
    },
  );

  test.each([[[]], [[{ seconds: 0, sequences: 0, edges: 0 }]]])(
    'an empty report renders, with the timeline %j',
    async (timeline) => {
      const { page, troubles } = await open({ ...EMPTY, timeline });
      const text = await shown(page, 'body');
      for (const each of ['No findings', 'No functions', 'No source', 'No tests']) expect(text).toContain(each);
      expect(text).not.toMatch(/NaN|undefined|false|Infinity|100\.0%/);
      expect(troubles).toEqual([]);
    },
  );

  test('a large library stays small enough to send, short enough to skim, and navigable', async () => {
    const html = await renderReport(largeReport());
    expect(html.length).toBeLessThan(8e6);
    const { page, troubles } = await load(html);
    expect(await page.locator('[data-line]').count()).toBe(40_000);
    expect(await page.evaluate(() => document.body.scrollHeight)).toBeLessThan(6000);

    await page.locator('#tests input').fill('pantry_call_42(');
    expect(await page.locator('#tests .item:visible .name').allTextContents()).toEqual([
      'case_42_passes',
      'case_342_passes',
    ]);
    await page.locator('.file summary').first().click();
    await page.locator('a[href="#source-1-15045"]').click();
    await expect.poll(() => isInView(page.locator('#source-1-15045')), { timeout: 30_000 }).toBe(true);
    await page.locator('.file summary').first().click();
    await expect.poll(() => isInView(page.locator('.file summary').first()), { timeout: 30_000 }).toBe(true);
    expect(troubles).toEqual([]);
  });
});
