// The code of a witness that makes its calls once for each fill of fresh memory, and compares their answers.
import { FILL_BYTES } from '../program/fresh-memory.js';
import type { Language } from '../program/language.js';
import { tight } from '../program/spell.js';
import type { Expected } from '../program/test-case.js';
import type { AssertedValue } from './assertions.js';
import { type Dialect, WITNESS } from './dialect.js';

export const REFILL_INCLUDES = ['#include <sys/wait.h>', '#ifdef __GLIBC__', '#include <malloc.h>', '#endif'];

function formatted({ actual, type }: AssertedValue, expected: Expected): string {
  if (expected.kind === 'slice')
    return `"%d at byte ${expected.at}", ((const unsigned char *)${tight(actual)})[${expected.at}]`;
  if (type.kind === 'float') return `"%.17g", (double)${tight(actual)}`;
  if (type.kind === 'int') return `"%ld", (long)${tight(actual)}`;
  return expected.kind === 'text'
    ? `"%.200s", ${actual} ? (const char *)${tight(actual)} : "NULL"`
    : `"%s", ${actual} ? "not NULL" : "NULL"`;
}

/** The one value that the test pins is the answer. What it is pinned to does not matter. */
export const refillDialect = (fillsStack: boolean): Dialect => ({
  ...WITNESS,
  beforeCall: fillsStack ? 'test_fill_stack();' : undefined,
  pins: (value, expected) => [`sprintf(test_answer, ${formatted(value, expected)});`, 'test_tell();'],
});

/** `body` is the indented lines of the calls, and `passed` what to print if the answers agree. */
export function refillProgram(language: Language, body: readonly string[], passed: string): string[] {
  const linkage = language === 'c++' ? 'extern "C" ' : '';
  return `static int test_fill, test_channel[2];
static char test_answer[256];

/* AddressSanitizer calls these two. Without it, M_PERTURB fills the heap. */
${linkage}const char *__asan_default_options(void) { return "detect_stack_use_after_return=0"; }
${linkage}void __sanitizer_malloc_hook(const volatile void *block, size_t size) {
    if (size <= 65536) memset((void *)block, test_fill, size);
}

__attribute__((noinline, no_sanitize_address)) static void test_fill_stack(void) {
    char room[32768];
    memset(room, test_fill, sizeof room);
    __asm__ volatile("" : : "r"(room) : "memory");
}

static void test_tell(void) { _exit(write(test_channel[1], test_answer, sizeof test_answer) < 0); }

__attribute__((noinline)) static void test_calls(void) {
${body.join('\n')}
}

/* Each fill has a process of its own, so that nothing else differs. */
int main(void) {
    static const int fills[] = {${FILL_BYTES.map((byte) => `0x${byte.toString(16).padStart(2, '0')}`).join(', ')}};
    char answers[${FILL_BYTES.length}][sizeof test_answer];
    int at, status;
    for (at = 0; at < ${FILL_BYTES.length} && pipe(test_channel) == 0; at++) {
        if (fork() == 0) {
            test_fill = fills[at];
#ifdef M_PERTURB
            mallopt(M_PERTURB, test_fill ^ 0x1ff);
#endif
            test_fill_stack();
            test_calls();
            _exit(0);
        }
        close(test_channel[1]);
        if (wait(&status) < 0 || status != 0) return 2;
        if (read(test_channel[0], answers[at], sizeof test_answer) <= 0) return 0;
        if (strcmp(answers[0], answers[at]) == 0) continue;
        fprintf(stderr, "should hold: first == second\\nbut the answer is %s where fresh memory holds zeros, and %s where it holds 0x%x\\n",
                answers[0], answers[at], fills[at]);
        return 1;
    }
    puts("${passed}");
    return 0;
}
`.split('\n');
}
