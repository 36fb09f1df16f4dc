#!/usr/bin/env node
import { withoutPasswords } from '../queue/address.js';
import { runCommandLine } from './command-line.js';
import { Interruption } from './interruption.js';

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// Other users, and jobs under Landlock, can read a command line.
const hidden = process.argv.slice(2).map(withoutPasswords);
if (hidden.some((arg) => !process.argv.includes(arg))) process.title = ['holdfast', ...hidden].join(' ');

const interruption = new Interruption();
const exitCode = await runCommandLine(process.argv.slice(2), interruption);
process.exitCode = interruption.exitCode ?? exitCode;
