import { expect, test } from 'vitest';
import { ownName, plainName } from '../../../src/program/cpp-name.js';
import { tight } from '../../../src/program/spell.js';

test.each([
  ['ns::Set::insert(int)', 'insert', 'Set_insert'],
  ['ns::Set<std::pair<int, ns::Key>>::Set()', 'new', 'Set_new'],
  ['ns::Set::Set(const ns::Set &)', 'copy', 'Set_copy'],
  ['ns::Set::Set(ns::Set &&)', 'move', 'Set_move'],
  ['ns::Set::operator<(const ns::Set &) const', 'less', 'Set_less'],
  ['ns::Set::operator()(int)', 'call', 'Set_call'],
  ['ns::Set::operator<<=', 'shiftLeftAssign', 'Set_shiftLeftAssign'],
  ['ns::Set::operator bool', 'to_bool', 'Set_to_bool'],
  ['ns::Set::as<std::string>() const', 'as', 'Set_as'],
  ['set_insert', 'set_insert', 'set_insert'],
  ['Gives the size (in bytes)', 'Gives the size (in bytes)', 'Gives the size (in bytes)'],
])('%s is known as %s', (name, own, plain) => {
  expect([ownName(name), plainName(name)]).toEqual([own, plain]);
});

test.each([
  ['a.at("x == y")', 'a.at("x == y")'],
  ['ns::make<int, long>(a + b)->size()', 'ns::make<int, long>(a + b)->size()'],
  ['a < b', '(a < b)'],
  ['*p', '(*p)'],
])('%s is bracketed only if it must be', (expression, bracketed) => {
  expect(tight(expression)).toBe(bracketed);
});
