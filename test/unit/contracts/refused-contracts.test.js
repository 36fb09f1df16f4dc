// Mistakes in holdfast.contracts.toml.
import { expect, test } from 'vitest';
import { withUserContracts } from '../../../src/contracts/user.js';
import { loadUserContracts } from '../../../src/contracts/user-file.js';
import { choicesOf } from '../../../src/relations/choices.js';
import { folderWith } from '../../support/projects.js';
import { recorded } from '../../support/recorded.js';

const { guessed: spec } = recorded('cell');

function apply(text) {
  const contracts = loadUserContracts(folderWith({ 'holdfast.contracts.toml': text }));
  choicesOf(withUserContracts(spec, contracts), contracts);
}

test.each([
  ['[functions.cell_word]\nensures = [\n  "result != NULL",\n  "result >",\n]', /toml:4: the condition ends too soon/],
  ['[functions.cell_word]\n\nensures = ["cell_size(number) > 0"]', /toml:3: cell_size needs const cell \* for item/],
  ['[functions.cell_append]\nensures = ["result == 0"]', /toml:2: `result` has no value/],
  ['[functions.cell_append]\nensures = ["cell_new_list() != NULL"]', /toml:2: a contract can call only/],
  ['[functions.cell_append]\nensures = ["list->size == value"]', /toml:2: `size` is no field that the headers show/],
  ['[functions.cell_append]\nnullable = ["value"]', /toml:2: cell_append has no pointer parameter value/],
  ['\n[[relations]]\nkind = "magic"\nfunctions = ["cell_new_list"]', /toml:3: there is no relation "magic"/],
  [
    '[[relations]]\nkind = "round-trip"\nfunctions = ["cell_new_list", "cell_word"]',
    /toml:3: .* do not fit the relation round-trip/,
  ],
  ['[[verdicts]]\nid = "../x"\nverdict = "known"\nwhy = ""', /toml:2: .*expected the id of a finding/],
])('the contract %j is refused, by its line', (contracts, complaint) => {
  expect(() => apply(contracts)).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringMatching(complaint) }),
  );
});
