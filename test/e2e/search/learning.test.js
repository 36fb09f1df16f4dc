import { beforeAll, expect, test } from 'vitest';
import { contractsOf } from '../../../src/pipeline/inspect.js';
import { fixture, folderWith, PANTRY, progress } from '../../support/projects.js';

let contracts;
const claims = (name) =>
  contracts
    .find((each) => each.name === name)
    .claims.map(({ subject, claim, source }) => `${subject} ${claim} [${source}]`);

beforeAll(async () => {
  const own = 'format = 1\n[functions.beta]\nrequires = ["weight % 2 == 0"]\n';
  const learn = (folder) => contractsOf({ folder, flags: { runs: '6000' }, progress });
  contracts = [
    ...(await learn(folderWith({ 'holdfast.contracts.toml': own }, fixture('riddle')))),
    ...(await learn(PANTRY)),
  ];
});

test.each([
  ['alpha', "result is the caller's, to release with omega [experiment]"],
  ['beta', "result is the caller's, to release with psi [experiment]"],
  ['omega', 'b is destroyed by the call [experiment]'],
  ['swallow', 'p is taken over by b [experiment]'],
  ['glance', 'result is borrowed, and must not be freed [experiment]'],
  ['spit', "result is the caller's, to release with psi [experiment]"],
  ['heft', 'call only reports on b [experiment]'],
  ['lenient', 'p may be NULL [experiment]'],
  ['blend', 'z is the length of q [experiment]'],
  ['pick', 'k is kept to k >= 0 [experiment]'],
  ['pick', 'k is kept to k <= 4 [experiment]'],
  ['steer', 'w takes WAY_UP, WAY_DOWN [code]'],
  ['kindle', 'm may be NULL [experiment]'],
  ['kindle', "result is the caller's, to release with lamp_close [experiment]"],
  ['descend', 'path is a string [experiment]'],
  ['consult', 'q is the path of a file [experiment]'],
  ['stamp', 'q is a string, given at least 64 bytes [experiment]'],
  ['copy_items', 'count is the length of dest, in units of size [name]'],
  ['upper_step', 'f is of the kind that upper_end releases [name]'],
  ['lower_init', "f is the caller's, to release with lower_end [experiment]"],
  ['beta', 'call requires weight % 2 == 0 [user]'],
  ['pantry_store', 'jar is taken over by shelf [experiment]'],
  ['pantry_jar_new', 'flags takes flags from PANTRY_CHILLED, PANTRY_OPENED, PANTRY_ORGANIC [tests]'],
  ['pantry_scale_init', 'call has initialised it when it returns PANTRY_OK [experiment]'],
])('%s: %s', (name, claim) => {
  expect(claims(name)).toContain(claim);
});

test('NULL is not allowed where it crashes', () => {
  expect(claims('strict').join()).not.toContain('NULL');
});

test('a function that changes its object is not taken for an observer', () => {
  expect(claims('upper_step').join()).not.toContain('only reports');
});

test('a call does not take over what its holder made, and would free anyway', async () => {
  const folder = folderWith({
    'rope.hpp': `#include <list>
class Knot {
public:
    int pulls() const { return pulls_; }
private:
    friend class Rope;
    Knot() = default;
    virtual ~Knot() = default;
    int pulls_ = 0;
};
class Rope {
public:
    Rope() = default;
    Rope(const Rope &) = delete;
    ~Rope() { for (Knot *knot : knots_) delete knot; }
    void pull(Knot *knot) { knot->pulls_++; }
    Knot *NewKnot() { knots_.push_back(new Knot); return knots_.back(); }
private:
    std::list<Knot *> knots_;
};
`,
  });
  const learned = await contractsOf({ folder, flags: { runs: '500' }, progress });
  const said = learned.find(({ name }) => name === 'Rope::pull').claims.map(({ claim }) => claim);
  expect(said).toContain('is a live object');
  expect(said.join()).not.toContain('taken over');
});
