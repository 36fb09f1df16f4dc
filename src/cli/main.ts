#!/usr/bin/env node
import { runCommandLine } from './command-line.js';
import { Interruption } from './interruption.js';

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const interruption = new Interruption();
const exitCode = await runCommandLine(process.argv.slice(2), interruption);
process.exitCode = interruption.exitCode ?? exitCode;
