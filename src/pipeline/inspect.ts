// `holdfast api` and `holdfast contracts`: show what Holdfast reads and learns of a library, and write nothing.
import { readApi } from '../source/api/read.js';
import { type ContractListing, listContracts } from '../contracts/describe.js';
import type { Api } from '../program/api.js';
import { search } from '../search/search.js';
import { type Opening, openProject } from './stages/build.js';
import { openSubject } from './stages/analyze.js';
import { planFor } from './stages/search.js';

/** Enough for the search to reach the states that the later experiments need. */
const RUNS_TO_LEARN = 50_000;

export async function apiOf(opening: Opening): Promise<Api> {
  const { machine, library } = await openProject(opening);
  return readApi(machine, library);
}

export async function contractsOf(opening: Opening): Promise<ContractListing[]> {
  const subject = await openSubject(opening);
  const plan = planFor(subject);
  const hasBudget = opening.flags?.time !== undefined || opening.flags?.runs !== undefined;
  opening.progress.status('Learning valid use by experiment');
  const { spec } = await search(subject.spec, hasBudget ? plan : { ...plan, budget: { runs: RUNS_TO_LEARN } });
  return listContracts(spec);
}
