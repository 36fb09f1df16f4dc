/**
 * What each sign adds to the log-odds that the library is at fault. The first rows are where each kind of violation
 * starts. `npm run measure -- survey --fit` fits them again, with these as its prior.
 */
export const WEIGHTS = {
  'kind:crash': 0,
  'kind:hang': 1.2,
  'kind:leak': 1,
  'kind:contract': 0,
  'kind:relation': 0,
  'kind:difference': 2.5,

  // Liberties that the witness takes, and that no experiment could remove.
  'null-argument': -4.5,
  'same-object': -4,
  'other-kind': -4,
  'hand-filled': -4,
  'stale-loan': -4.5,
  'changed-view': -4,
  unchecked: -3,
  internal: -3.5,

  // The fault.
  'own-memory': 1.6,
  'own-null': 1.3,
  'null-allowed': 1,
  'null-checked-elsewhere': -1.2,
  'own-division': 2.5,
  'past-stated-size': 2.5,
  'past-length': 1.2,
  'past-field': 0.8,
  'past-terminator': 1,
  'maybe-data': -0.8,
  'many-overruns': -2,
  'guessed-size': -4,
  'callers-memory': -4,
  'in-witness': -1.5,
  'blank-field': -2.5,
  'stub-callback': -3,
  'shared-life': -3.2,
  conflict: 3,
  arithmetic: -0.9,
  exhaustion: -0.5,
  stopped: -1.5,
  'asserts-argument': -4,
  'asserts-state': -1.5,
  'asserts-inside': 0.3,
  'documented-stop': -4,
  'outside-library': -4.5,

  // The arguments on which it depends.
  'documented-value': 2.5,
  'passed-checks': 2,
  'partly-checked': 0.5,
  'siblings-check': 2,
  'inner-value': 0.4,
  datum: 2,
  'unchecked-number': -3.3,
  zero: -2.3,
  extreme: -2,
  'joined-constants': -2.5,
  'input-triggered': 0.8,
  'much-work': -3,
  'any-amount': 1.5,

  // The calls before it.
  'worked-before': 1.5,
  'needs-state': -1.5,
  'silent-docs': 1,
  'takes-from-empty': -1.8,
  'documented-empty': 2.5,
  'can-refuse': 0.4,
  'after-failure': -1.8,
  'after-finish': -3,
  starved: -0.7,

  // The function.
  rare: 0.3,
  manifest: 0.8,
  'never-returns': -2,
  documented: 0.2,
  helper: -1.2,
  undocumented: -1.1,
  'project-calls': 0.2,
  'unread-demand': -2.3,
  'vague-demand': -1.5,
  hook: -2.5,

  // Leaks.
  unreleased: -5,
  'unknown-owner': -3,
  'cured-by-call': -1.5,
  'public-fields': -1.7,
  refilled: -2.5,
  'error-path': 1.3,

  // Answers that depend on memory which was never set.
  'unset-used': 2.2,
  'unset-field': 1.2,
  'unset-room': -2,
  'unset-element': -2.5,
  'unset-documented': -2.5,

  // Builds that disagree.
  'builds-differ': 3.2,
  'about-build': -4,

  // A shortcut that disagrees with the long way. A special case looks much like one, and so needs a comment or a rule too.
  'long-way-agrees': 1.3,
  'special-case': -1.6,
  'said-shortcut': 1.3,
  'shortcut-breaks-rule': 2,
  'long-way-breaks-rule': -3.5,

  // Promises and relations.
  declared: 7,
  property: 3.4,
  stated: 2.5,
  law: 2,
  implied: 0.5,
  tried: -0.9,
  hinted: 1.1,
  'mostly-held': 0.6,
  'hard-cases': 0.6,
  sliver: 0.7,
  'seldom-held': -1.2,
  'mostly-broken': -2.3,
  unmistakable: 1.5,
  'own-exception': -2.8,
  'other-exception': -1,
  unsupported: -1.3,
  'long-docs': -0.5,
  inexact: -2,
  'hand-made': -2,
  leftover: -2.8,
  'small-limit': -2,
  'special-value': -1,
  'unquoted-claim': -2.7,

  // What the neighbours of a counterexample show. Either of the first two also takes away the signs of rarity.
  'whole-sort': -0.5,
  'unshared-option': -2,
  'long-history': 0.6,
  'large-input': 0.6,

  // Results that differ from exact arithmetic.
  'exact-elsewhere': 1.7,
  'last-place': -2.6,
  'unguarded-overflow': -2.8,
  'refused-end': -1,

  // A call that parts from a reference model. A model that lacks something fails often, so a finding needs a sliver or a long history.
  modelled: 0.8,
  'twin-agrees': 0.3,
  'edge-case': -0.8,
  'hidden-effect': -1.6,
  'hidden-state': -2.4,
  'other-limit': -1.6,
  approximate: -3,

  // What the command knows: the place that a report names, or that `unit` tests code inside a project.
  'reported-crash': 10,
  'reported-line': 0.3,
  'reported-function': 1.3,
  'reported-result': 2.6,
  'guessed-function': -1.2,
  distinctive: 1.2,
  'half-told': -1.2,
  'made-up': -0.8,
  'other-reading': -2.5,
  'inside-project': -4.5,
} as const;
