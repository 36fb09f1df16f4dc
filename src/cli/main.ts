#!/usr/bin/env node
import { withoutPasswords } from '../distributed/address.js';
import { runCommandLine } from './command-line.js';
import { Interruption } from './interruption.js';

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// Other users, and jobs under Landlock, can read a command line.
const args = process.argv.slice(2);
const typed = ['holdfast', ...args].join(' ');
if (withoutPasswords(typed, args) !== typed) process.title = withoutPasswords(typed, args);

const interruption = new Interruption();
const exitCode = await runCommandLine(args, interruption);
process.exitCode = interruption.exitCode ?? exitCode;
