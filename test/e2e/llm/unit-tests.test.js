import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, it } from 'vitest';
import { MethodBriefing } from '../../../src/llm/context/method-briefing.js';
import { Fixer } from '../../../src/llm/tasks/unit-tests/fixer.js';
import { openWriterTools } from '../../../src/llm/tasks/unit-tests/write-all.js';
import { UnitTestWriter } from '../../../src/llm/tasks/unit-tests/writer.js';
import { analyzeFocus } from '../../../src/pipeline/unit/analyze.js';
import { configure } from '../../../src/pipeline/stages/build.js';
import { findFocus } from '../../../src/pipeline/unit/focus.js';
import { UnitSuite } from '../../../src/pipeline/unit/suite.js';
import { scriptedClient } from '../../support/model-client.js';
import { agreeing, embeddingServer, modelServer } from '../../support/model-server.js';
import { contentsOf, fixture, folderWith, holdfast, progress } from '../../support/projects.js';

const DEPOT = fixture('depot');
const cpp = (code) => `Here they are:\n\`\`\`cpp\n${code}\n\`\`\`\n`;
const HEAD = '#include <gtest/gtest.h>\n#include "desk.h"\n';
const SOUND = 'TEST(Fee, Sound) {\n    EXPECT_EQ(depot::Desk().fee(20), 85);\n}\n';
const broken = (body) => `TEST(Fee, Broken) {\n    ${body}\n}\n`;

describe('one method', () => {
  let project;
  let tools;
  beforeAll(async () => {
    const focused = await findFocus({
      config: configure({ folder: DEPOT, flags: { jobs: '1' } }),
      focus: ['Desk'],
      progress,
    });
    project = await analyzeFocus({ focused, earlier: new UnitSuite(folderWith()), scratch: folderWith(), progress });
    tools = await openWriterTools(project, {});
  });

  /** `answers` are by task. */
  async function write(answers, { without = [], title = 'fee(int)', guidelines = [] } = {}) {
    const llm = { ...project.settings.llm, without };
    const { client, requests: prompts } = scriptedClient(({ task }) => answers[task], llm);
    const method = project.focal.find(({ ownName, signature }) => (ownName + signature).startsWith(title));
    const writer = new UnitTestWriter(
      {
        ...tools,
        settings: llm,
        client,
        fixer: new Fixer(tools.trials, tools.fixer.knowledge, llm, true),
        briefing: new MethodBriefing({
          ...tools.briefing.sources,
          settings: { ...project.settings, llm, unit: { guidelines } },
        }),
      },
      method,
      { ...project.testFiles.of(method), includes: ['desk.h'] },
    );
    await writer.write([]);
    const fates = writer.attempts.map(({ fate, errors, mendedBy }) =>
      [fate === 'needless' ? 'passed' : fate, errors[0], mendedBy].filter(Boolean).join(', '),
    );
    return { writer, fates, prompts, of: (task) => prompts.find((each) => each.task === task)?.prompt };
  }

  it('has golden prompts for an overloaded method with a dependency two layers deep', async () => {
    const { prompts, of } = await write(
      {
        understand: 'Intent: it prices a parcel by its bulk and weight.\nNeeds: Size, Parcel',
        generate: cpp(HEAD + broken('EXPECT_EQ(depot::Desk().surcharge(1), 0);')),
      },
      { title: 'fee(const Parcel', guidelines: ['Name each test for the customer.'] },
    );
    expect(prompts.map(({ task }) => task)).toEqual(['understand', 'generate', 'refine', 'fix']);
    for (const { task, prompt } of prompts)
      await expect(`${prompt.replace(/GoogleTest [\d.]+/, 'GoogleTest VERSION')}\n`).toMatchFileSnapshot(
        `golden/unit-${task}.txt`,
      );
    expect(of('generate')).toMatch(/GoogleTest \d+\.\d+/);
    expect(of('generate')).toContain('Size(int length, int width);');
    expect(of('generate')).toContain('desk.fee(shoes)');
    expect(of('generate')).not.toContain('fee(15)');
    expect(of('refine')).toContain('11. Name each test for the customer.');
  });

  it("fixes or drops alone each kind of error in CITYWALK's Table 1, and harms no sound test", async () => {
    const named = (name, body) => `TEST(Fee, ${name}) {\n    ${body}\n}\n`;
    const FEE = 'EXPECT_EQ(depot::Desk().fee(21), 160);';
    const cases = [
      [
        named(
          'Unincluded',
          'std::vector<int> grams{21};\n    std::stack<int> more;\n    EXPECT_EQ(depot::Desk().fee(grams[0]) + more.size(), 160u);',
        ),
        'passed, undefined symbol, compile-rules',
      ],
      [named('Invented', 'EXPECT_EQ(depot::Desk().price(21), 160);'), 'uncompiled, undefined symbol'],
      [named('Private', 'EXPECT_EQ(depot::Desk().surcharge(1), 0);'), 'uncompiled, access'],
      [named('Mistyped', 'EXPECT_EQ(depot::Desk().fee("heavy"), 160);'), 'passed, type, model-fix'],
      [named('Stray', `break;\n    ${FEE}`), 'uncompiled, other'],
      [`TEST_F(Absent, Fixture) {\n    ${FEE}\n}\n`, 'uncompiled, test setup'],
      [
        named('Unlinked', 'depot::Desk desk;\n    desk.audit();\n    EXPECT_EQ(desk.fee(21), 160);'),
        'uncompiled, linker',
      ],
      ['TEST(Fee, Unclosed) {\n    EXPECT_EQ(depot::Desk().fee(21), 160;\n', 'passed, syntax, syntax-rules'],
      [named('Misplaced', 'EXPECT_EQ(shop::Desk().fee(21), 160);'), 'passed, undefined symbol, compile-rules'],
      [named('Unqualified', 'EXPECT_EQ(Desk().fee(21), 160);'), 'passed, namespace, compile-rules'],
      [
        `int depot::Desk::rebate(int) { return 7; }\n${named('Redefined', 'EXPECT_EQ(depot::Desk().fee(21 + depot::Desk::rebate(1)), 160);')}`,
        'passed, multiple definition, compile-rules',
      ],
      [named('Template', `std::pair<int> grams;\n    ${FEE}`), 'uncompiled, template'],
      [SOUND, 'passed'],
    ];
    const { fates } = await write({
      generate: cpp(`${HEAD}${cases.map(([code]) => code).join('')}int main() { return RUN_ALL_TESTS(); }`),
      fix: cpp(named('Mistyped', FEE)),
    });
    expect(fates).toEqual(cases.map(([, fate]) => fate));
  });

  it('leaves out an include or a namespace that is nowhere, and a source file', async () => {
    const { fates } = await write({
      generate: cpp(`${HEAD}#include "nowhere.h"\n#include "desk.cpp"\nusing namespace post;\n${SOUND}`),
    });
    expect(fates).toEqual(['passed, undefined symbol, compile-rules']);
  });

  it('mocks only what is virtual', async () => {
    const mock =
      'struct FakeParcel : depot::Parcel {\n    using Parcel::Parcel;\n    MOCK_METHOD(bool, is_bulky, (), (const));\n};\n';
    const { writer } = await write({
      generate: cpp(
        HEAD + mock + broken('FakeParcel parcel({1, 1}, 1);\n    EXPECT_EQ(depot::Desk().fee(parcel), 300);'),
      ),
    });
    expect(writer.attempts).toMatchObject([
      { fate: 'uncompiled', reason: 'is_bulky is not virtual, so it cannot be mocked' },
    ]);
  });

  it('keeps no test that is unfit, and shows the model no result', async () => {
    const tests = {
      Mute: 'depot::Desk().fee(1);\n    EXPECT_TRUE(true);',
      Circular: 'int fee = depot::Desk().fee(1);\n    EXPECT_EQ(fee, fee);',
      Idle: 'if (depot::Desk().fee(1) < 0) EXPECT_EQ(depot::Desk().fee(1), 0);',
      Latent: 'if (depot::Desk().fee(1) < 0) std::remove("../x");\n    EXPECT_EQ(depot::Desk().fee(1), 85);',
      Shell: 'EXPECT_EQ(system("true"), 0);',
      Outside: 'std::ofstream file(std::string(2, 46) + char(47) + "note");\n    EXPECT_EQ(depot::Desk().fee(1), 85);',
      Leaking: 'for (int turn = 0; turn < 9; turn++) EXPECT_EQ((new depot::Desk)->fee(1), 85);',
      Timely:
        'EXPECT_EQ(std::chrono::system_clock::now().time_since_epoch().count() % 1000000000 / 1000 == 4321, false);',
      Wrong: 'EXPECT_EQ(depot::Desk().fee(21), 999);',
      Unbuilt: 'EXPECT_EQ(absent, 1);',
    };
    const text = Object.entries(tests).map(([name, body]) => `TEST(Fee, ${name}) {\n    ${body}\n}\n`);
    const { writer, prompts } = await write({
      generate: cpp(`${HEAD}#include <chrono>\n#include <fstream>\n${text.join('')}`),
    });
    expect(writer.attempts.map(({ fate, reason }) => `${fate}: ${reason}`)).toEqual([
      'unfit: it asserts nothing',
      'unfit: it asserts nothing',
      'unfit: none of its assertions runs',
      expect.stringMatching(/^unfit: "..\/x" looks like a file outside/),
      'unfit: it uses system, which a test may not',
      expect.stringMatching(/^unfit: it .*outside/),
      expect.stringMatching(/^failed: .*leaked/),
      'unfit: its results vary',
      'failed: depot::Desk().fee(21) should be 999, but is 160',
      expect.stringMatching(/^uncompiled/),
    ]);
    expect(writer.setAside.map(({ name }) => name)).toEqual(['DeskUnitTest.FeeLeaking', 'DeskUnitTest.FeeWrong']);
    expect(prompts.map(({ task }) => task)).toEqual(['understand', 'generate', 'refine', 'fix']);
    expect(prompts.at(-1).prompt).not.toMatch(/160|999/);
  });

  it.each([
    ['configuration', 'Language standard'],
    ['dependencies', 'Size(int length'],
    ['intention', 'docs/counter.md'],
    ['intention', 'desk.fee(shoes)'],
  ])('leaves out %s', async (part, text) => {
    const options = { title: 'fee(const Parcel' };
    expect((await write({}, options)).of('generate')).toContain(text);
    expect((await write({}, { ...options, without: [part] })).of('generate')).not.toContain(text);
  });

  it('leaves out the steps, the guidelines and each fixing phase', async () => {
    const tasks = ({ prompts }) => prompts.map(({ task }) => task).join();
    const unclosed = { generate: cpp(`${HEAD}TEST(Fee, Broken) {\n    EXPECT_EQ(depot::Desk().fee(21), 160;\n}`) };
    const direct = await write(unclosed, { without: ['steps', 'fixing'] });
    expect([tasks(direct), direct.fates]).toEqual(['generate', ['uncompiled, syntax']]);
    expect(direct.of('generate')).toContain('Only a virtual method can be mocked');
    const unguided = await write(unclosed, { without: ['guidelines', 'syntax-rules'] });
    expect([tasks(unguided), unguided.fates]).toEqual(['understand,generate,fix', ['uncompiled, syntax']]);
    const unqualified = await write(
      { generate: cpp(HEAD + broken('EXPECT_EQ(Desk().fee(21), 160);')) },
      { without: ['compile-rules', 'model-fix'] },
    );
    expect([tasks(unqualified), unqualified.fates]).toEqual(['understand,generate,refine', ['uncompiled, namespace']]);
  });
});

describe('a whole run', () => {
  const SHIP = `#include <gmock/gmock.h>
#include <fstream>
${HEAD}
namespace depot {
using ::testing::Return;

class MockCarrier : public Carrier {
public:
    MOCK_METHOD(bool, has_room, (int grams), (const, override));
    MOCK_METHOD(void, collect, (int grams), (override));
};

class ShipTest : public ::testing::Test {
protected:
    void SetUp() override { std::ofstream("label.txt") << "fragile"; }
    Desk desk;
    MockCarrier carrier;
};

TEST_F(ShipTest, HandsOverWhenThereIsRoom) {
    EXPECT_CALL(carrier, has_room(700)).WillOnce(Return(true));
    EXPECT_CALL(carrier, collect(700));
    EXPECT_TRUE(desk.ship(Parcel(Size(1, 1), 700), carrier));
}
} // namespace depot
`;
  const REBATE = `${HEAD}
TEST(Rebate, StartsAtTen) {
    EXPECT_EQ(depot::Desk::rebate(9), 0);
    // docs: "Ten parcels or more earn a rebate of five percent."
    EXPECT_EQ(depot::Desk::rebate(10), 5);
}
`;
  const LETTER = `${HEAD}${SOUND}
TEST(Fee, Again) { EXPECT_EQ(depot::Desk().fee(20), 85); }
TEST(Fee, Invented) {
    // docs: "A heavy letter always costs two hundred."
    EXPECT_EQ(depot::Desk().fee(500), 200);
}
`;

  it('keeps a GoogleMock test, fills in with the engine, sets a failure aside and reports what the docs ground', async () => {
    const server = await modelServer((request) => {
      if (request.task === 'review') return agreeing(request);
      if (request.task !== 'generate') return 'ready';
      const [opening] = request.prompt.split('\n');
      return cpp(opening.includes('ship') ? SHIP : opening.includes('rebate') ? REBATE : LETTER);
    });
    const out = join(folderWith(), 'out');
    const focus = ['Desk::ship', 'rebate', 'Desk::fee(int)'].flatMap((name) => ['--focus', name]);
    const result = await holdfast(['unit', DEPOT, ...focus, '--runs', '1000', '--out', out, '--json', ...server.flags]);
    expect(result).toMatchObject({ exitCode: 1 });
    const summary = JSON.parse(result.stdout);
    const [letter, ship, rebate] = summary.unit.methods;
    const text = readFileSync(join(out, 'suite/desk_unit_test.cpp'), 'utf8');

    expect(summary.written).toEqual(['desk_unit_test.cpp']);
    expect(text).toMatch(/TEST_F\(DeskUnitShipFixture, ShipHandsOverWhenThereIsRoom\)/);
    expect(text).toMatch(/public ::testing::Test \{\s+TestFolder test_folder;/);
    expect(ship).toMatchObject({
      model: { kept: 1 },
      coverage: { branches: { covered: 2, total: 2 } },
      requests: 3,
      inputTokens: 33,
    });
    expect(ship.engine.kept).toBeGreaterThan(0);
    expect(letter.model).toMatchObject({
      proposed: 3,
      compiled: 3,
      passed: 2,
      kept: 1,
      compileRate: 1,
      passRate: 0.667,
    });
    expect(letter.errors).toEqual({ assertion: 1 });
    expect(letter.coverage.branches).toEqual({ covered: 2, total: 2 });

    expect(summary.review).toMatchObject([
      { method: 'depot::Desk::fee(int) const', happened: expect.stringContaining('but is 160') },
    ]);
    expect(readFileSync(join(out, summary.review[0].file), 'utf8')).toContain('and quotes nothing');
    expect(summary.findings).toMatchObject([{ kind: 'contract', functions: ['depot::Desk::rebate'] }]);
    expect(rebate.kept).toBe(0);
    expect(text).not.toContain('rebate');
    const witness = async (source) => {
      const folder = folderWith({ 'desk.cpp': source });
      const sources = [join(out, summary.findings[0].witness), 'desk.cpp', join(DEPOT, 'src/parcel.cpp')];
      await execa('c++', ['-DDEPOT_BASE_FEE=1', `-I${DEPOT}/src`, ...sources], { cwd: folder });
      return (await execa('./a.out', { cwd: folder, reject: false })).exitCode;
    };
    const source = readFileSync(join(DEPOT, 'src/desk.cpp'), 'utf8');
    expect([await witness(source), await witness(source.replace('parcels > 10', 'parcels >= 10'))]).toEqual([1, 0]);

    const build = folderWith();
    await execa('cmake', ['-S', join(out, 'suite'), '-B', build, '-GNinja', `-DLIBRARY_DIR=${DEPOT}`]);
    await execa('cmake', ['--build', build]);
    expect((await execa('./holdfast_unit_tests', { cwd: build })).stdout).toContain(`PASSED  ] ${summary.tests} tests`);
    expect(readdirSync(build)).not.toContain('label.txt');
    expect(JSON.parse((await holdfast(['check', DEPOT, '--out', out, '--json'])).stdout)).toMatchObject({
      passed: summary.tests,
      failed: 0,
    });
  });

  it('writes plain C, retrieves by embeddings, and renames helpers that clash', async () => {
    const project = folderWith({
      'clip.h': 'int clip_low(int value);\nint clip_high(int value);\n',
      'clip.c':
        '#include "clip.h"\nint clip_low(int value) { return value < 0 ? 0 : value; }\nint clip_high(int value) { return value > 9 ? 9 : value; }\n',
      'README.md':
        '# One\nApples grow on the trees of the orchard.\n# Two\nPears ripen on the sill of the kitchen.\n# Three\nNumbers are kept between their two bounds.\n',
    });
    const answer = (name, value, expected) =>
      `#include <assert.h>\n#include "clip.h"\nstatic int sample(void) { return ${value}; }\nint main(void) {\n    assert(${name}(sample()) == ${expected});\n    return 0;\n}\n`;
    const server = await modelServer(({ task, prompt }) =>
      task !== 'generate' ? '' : /^.*clip_low/.test(prompt) ? answer('clip_low', -4, 0) : answer('clip_high', 12, 9),
    );
    const embeddings = await embeddingServer((text) =>
      /clip|Numbers/.test(text) ? [1, 0] : /Pears/.test(text) ? [1, 1] : [0, 1],
    );
    const out = join(folderWith(), 'out');
    const flags = [
      '--without',
      'engine',
      '--embeddings',
      'compatible:e',
      '--embeddings-url',
      embeddings,
      ...server.flags,
    ];
    const result = await holdfast(['unit', project, '--out', out, ...flags]);
    expect(result).toMatchObject({ exitCode: 0 });
    expect(server.of('generate')[0].prompt).toMatch(/Numbers are kept[^]*Pears ripen/);
    expect(server.of('generate')[0].prompt).not.toContain('Apples');
    expect(contentsOf(join(out, 'suite'))['test_clip_unit.c']).toMatch(
      /CHECK\(clip_low\(sample\(\)\) == 0\);[^]*CHECK\(clip_high\(sample2\(\)\) == 9\);/,
    );
    expect((await holdfast(['check', project, '--out', out])).stdout).toContain('2 passed, 0 failed');

    // A later run loses neither the model's tests nor the user's notes on a failing one.
    const doubter = await modelServer(({ task }) => (task === 'generate' ? answer('clip_low', -4, 7) : ''));
    const again = () =>
      holdfast(['unit', project, '--out', out, '--focus', 'clip_low', '--without', 'engine', ...doubter.flags]);
    expect((await again()).stderr).toContain('test_clip_unit.c stays as it is: it holds 1 test by a model');
    const [failing] = readdirSync(join(out, 'review'));
    appendFileSync(join(out, 'review', failing), '/* Mine. */\n');
    await again();
    expect(contentsOf(join(out, 'review'))[failing]).toContain('Mine.');
  });

  it.each([
    ['doctest', 'clip.h', 'clip.c', 'SCENARIO("keeps")', 'TEST_CASE("fails" * doctest::description("x"))'],
    ['catch2', 'clip.hpp', 'clip.cpp', 'SCENARIO("keeps")', 'TEST_CASE("fails", "[clip]")'],
  ])(
    'in %s for %s reads each form of test, mends Approx and sets a failure aside',
    async (framework, header, source, one, two) => {
      const project = folderWith({
        [header]: 'double clip(double value);\n',
        [source]: `#include "${header}"\ndouble clip(double value) { return value < 0 ? 0 : value; }\n`,
      });
      const answer = `#include "${header}"\n${one} { CHECK(clip(2) == Catch::Approx(2)); }\n${two} { CHECK(clip(-1) == 7); }`;
      const server = await modelServer(({ task }) => (task === 'generate' ? cpp(answer) : ''));
      const out = join(folderWith(), 'out');
      const args = ['unit', project, '--out', out, '--framework', framework, '--json', '--runs', '200'];
      const withModel = [...args, '--without', 'engine', ...server.flags];
      const first = await holdfast(withModel);
      expect(first.stderr).not.toContain('holdfast:');
      const { unit, review } = JSON.parse(first.stdout);
      expect(unit.total.model).toMatchObject({ proposed: 2, compiled: 2, passed: 1, kept: 1 });
      expect(review).toMatchObject([{ happened: expect.stringContaining('7') }]);
    },
  );

  it('sends nothing in a dry run, and no code under --public-only', async () => {
    const server = await modelServer(() => '');
    const args = ['unit', DEPOT, '--focus', 'surcharge', ...server.flags];
    expect((await holdfast([...args, '--dry-run'])).stdout).toMatch(
      /It is private, so a test cannot call it[^]*int Desk::fee\(const Parcel/,
    );
    expect(await holdfast([...args, '--public-only'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('public_only forbids'),
    });
    expect(server.requests).toEqual([]);
  });
});
