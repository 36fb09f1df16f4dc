/*
 * Assertions and a runner for the tests beside this file. It is C89, and yours to change.
 *
 * A program runs all its tests, or those named as arguments. `--list` prints the names, and `--verbose`
 * announces each test. A failed CHECK is reported and the test goes on. A failed REQUIRE ends the test.
 */
#ifndef HOLDFAST_CHECK_H
#define HOLDFAST_CHECK_H

#ifdef __cplusplus
#pragma GCC system_header /* Its casts are those of C. */
#define TEST_NUMBER(actual) (actual)
#else
#define TEST_NUMBER(actual) +(actual)
#endif

#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE 1
#endif
#include <limits.h>
#include <stddef.h>

#include "holdfast_compare.h"
#include "holdfast_data.h"

#define TEST_AT(actual) __FILE__, __LINE__, actual

#define CHECK(condition) test_true(TEST_AT(#condition), (condition) ? 1 : 0)
#define CHECK_INT(actual, expected) test_int(TEST_AT(#actual), (long)TEST_NUMBER(actual), (long)(expected), #expected)
#define CHECK_UINT(actual, expected) test_uint(TEST_AT(#actual), (unsigned long)TEST_NUMBER(actual), (unsigned long)(expected))
#define CHECK_NEAR(actual, expected) test_near(TEST_AT(#actual), (double)TEST_NUMBER(actual), (double)(expected))
#define CHECK_NAN(actual) test_nan(TEST_AT(#actual), (double)TEST_NUMBER(actual))
#define CHECK_NULL(actual) test_null(TEST_AT(#actual), (actual) == NULL, 1)
#define CHECK_NOT_NULL(actual) test_null(TEST_AT(#actual), (actual) == NULL, 0)
#define CHECK_STR(actual, expected) test_text(TEST_AT(#actual), actual, expected, 0)
#define CHECK_SAME_TEXT(actual, expected) test_texts(TEST_AT(#actual), actual, expected)
#define CHECK_STARTS(actual, expected) test_text(TEST_AT(#actual), actual, expected, 1)
#define CHECK_BYTES(actual, expected, size) test_bytes(TEST_AT(#actual), actual, expected, size)
#define REQUIRE(condition) do { if (!test_true(TEST_AT(#condition), (condition) ? 1 : 0)) return; } while (0)
#define REQUIRE_INT(actual, expected) \
    do { if (!test_int(TEST_AT(#actual), (long)TEST_NUMBER(actual), (long)(expected), #expected)) return; } while (0)

/* The call must leave through an error callback. */
#define CHECK_JUMPS(call) \
    do { \
        test_may_jump = 1; \
        if (setjmp(test_jump) == 0) { (void)(call); test_ending(TEST_AT(#call), "a longjmp", "it returned"); } \
        test_may_jump = 0; \
    } while (0)

#ifdef __cplusplus
#define CHECK_THROWS(type, expression) \
    do { \
        try { (void)(expression); test_ending(TEST_AT(#expression), #type, "it returned"); } \
        catch (const type &) {} \
        catch (...) { test_ending(TEST_AT(#expression), #type, "another exception"); } \
    } while (0)
#define CHECK_THROWS_ANY(expression) \
    do { try { (void)(expression); test_ending(TEST_AT(#expression), "an exception", "it returned"); } catch (...) {} } while (0)
#endif

#define TEST(function) { #function, function }
#define RUN_TESTS(tests, argc, argv) test_main(tests, sizeof tests / sizeof *tests, argc, argv)

struct test_case {
    const char *name;
    void (*run)(void);
};

int test_true(const char *file, int line, const char *what, int holds);
int test_ending(const char *file, int line, const char *what, const char *expected, const char *actual);
int test_int(const char *file, int line, const char *what, long actual, long expected, const char *spelled);
int test_uint(const char *file, int line, const char *what, unsigned long actual, unsigned long expected);
int test_near(const char *file, int line, const char *what, double actual, double expected);
int test_nan(const char *file, int line, const char *what, double actual);
int test_null(const char *file, int line, const char *what, int is_null, int expect_null);
int test_text(const char *file, int line, const char *what, const char *actual, const char *expected, int start_only);
int test_texts(const char *file, int line, const char *what, const void *actual, const void *expected);
int test_bytes(const char *file, int line, const char *what, const void *actual, const void *expected, size_t size);
size_t test_length(const char *text);
int test_main(const struct test_case *tests, size_t count, int argc, char **argv);

static const char *test_running;
static int test_has_failed;

static void test_begin_failure(const char *file, int line, const char *what) {
    test_has_failed = 1;
    printf("\nFAIL %s:%d: %s: %s\n  expected: ", file, line, test_running, what);
}

static int test_end_failure(void) {
    printf("\n  ground:   in the comment over that line, or else observed when the suite was written\n");
    fflush(stdout);
    return 0;
}

static int test_fail(const char *file, int line, const char *what, const char *expected, const char *actual) {
    test_begin_failure(file, line, what);
    printf("%s\n  actual:   %s", expected, actual);
    return test_end_failure();
}

static void test_print_bytes(const void *bytes, size_t size) {
    size_t at;
    putchar('"');
    for (at = 0; at < size && at < 600; at++) {
        unsigned byte = ((const unsigned char *)bytes)[at];
        if (byte == '\n' || byte == '\t') printf("\\%c", byte == '\n' ? 'n' : 't');
        else if (byte == '"' || byte == '\\') printf("\\%c", (int)byte);
        else if (byte < 32 || byte > 126) printf("\\%03o", byte);
        else putchar((int)byte);
    }
    fputs(at < size ? "\"..." : "\"", stdout);
}

int test_true(const char *file, int line, const char *what, int holds) {
    return holds || test_fail(file, line, what, "true", "false");
}

int test_ending(const char *file, int line, const char *what, const char *expected, const char *actual) {
    return test_fail(file, line, what, expected, actual);
}

int test_null(const char *file, int line, const char *what, int is_null, int expect_null) {
    return is_null == expect_null || test_fail(file, line, what, expect_null ? "NULL" : "not NULL", is_null ? "NULL" : "not NULL");
}

int test_int(const char *file, int line, const char *what, long actual, long expected, const char *spelled) {
    if (actual == expected) return 1;
    test_begin_failure(file, line, what);
    printf("%ld", expected);
    if (spelled[0] > '9') printf(" (%s)", spelled);
    printf("\n  actual:   %ld", actual);
    return test_end_failure();
}

int test_uint(const char *file, int line, const char *what, unsigned long actual, unsigned long expected) {
    if (actual == expected) return 1;
    test_begin_failure(file, line, what);
    printf("%lu\n  actual:   %lu", expected, actual);
    return test_end_failure();
}

/* Equal to six significant digits, or both within 1e-12 of zero when zero is expected. */
int test_near(const char *file, int line, const char *what, double actual, double expected) {
    double tolerance = expected < 0 ? expected * -1e-6 : expected > 0 ? expected * 1e-6 : 1e-12;
    if (actual - expected <= tolerance && expected - actual <= tolerance) return 1;
    test_begin_failure(file, line, what);
    printf("%.17g\n  actual:   %.17g", expected, actual);
    return test_end_failure();
}

int test_nan(const char *file, int line, const char *what, double actual) {
    if (!(actual <= 0) && !(actual > 0)) return 1;
    test_begin_failure(file, line, what);
    printf("NaN\n  actual:   %.17g", actual);
    return test_end_failure();
}

static int test_fail_bytes(const void *actual, size_t actual_size, const void *expected, size_t expected_size) {
    test_print_bytes(expected, expected_size);
    printf("\n  actual:   ");
    if (actual == NULL) printf("NULL");
    else test_print_bytes(actual, actual_size);
    return test_end_failure();
}

size_t test_length(const char *text) { return text == NULL ? 0 : strlen(text); }

int test_text(const char *file, int line, const char *what, const char *actual, const char *expected, int start_only) {
    if (actual != NULL && strncmp(actual, expected, strlen(expected) + (start_only ? 0U : 1U)) == 0) return 1;
    test_begin_failure(file, line, what);
    return test_fail_bytes(actual, test_length(actual), expected, strlen(expected));
}

int test_texts(const char *file, int line, const char *what, const void *actual, const void *expected) {
    if (expected == NULL) return test_null(file, line, what, actual == NULL, 1);
    return test_text(file, line, what, (const char *)actual, (const char *)expected, 0);
}

int test_bytes(const char *file, int line, const char *what, const void *actual, const void *expected, size_t size) {
    size_t at = 0;
    while (at < size && ((const char *)actual)[at] == ((const char *)expected)[at]) at++;
    if (at == size) return 1;
    test_begin_failure(file, line, what);
    if (at < 500) at = 0;
    else printf("from byte %lu, ", (unsigned long)at);
    return test_fail_bytes((const char *)actual + at, size - at, (const char *)expected + at, size - at);
}

#ifdef TEST_HAS_POSIX
/* Tests run in a temporary folder, and name their files relative to it. */
static void test_empty_folder(const char *path) {
    DIR *folder = opendir(path);
    struct dirent *entry;
    char inner[1024];
    if (folder == NULL) return;
    while ((entry = readdir(folder)) != NULL) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        if (strlen(path) + strlen(entry->d_name) + 2 > sizeof inner) continue;
        strcat(strcat(strcpy(inner, path), "/"), entry->d_name);
        if (remove(inner) == 0) continue;
        test_empty_folder(inner);
        remove(inner);
    }
    closedir(folder);
}

static int test_enter_folder(char *start, char *folder, unsigned short size) {
    const char *parent = getenv(TEST_TEMPORARY_VARIABLE);
    char name[] = "tests-XXXXXX";
    if (parent == NULL || *parent == '\0') parent = P_tmpdir;
    return getcwd(start, size) != NULL && chdir(parent) == 0 && TEST_MAKE_FOLDER(name) && chdir(name) == 0 && getcwd(folder, size) != NULL;
}

static void test_leave_folder(const char *start, const char *folder) {
    if (chdir(start) != 0 || rmdir(folder) != 0) perror(folder);
}
#else
#define test_empty_folder(path) (void)(path)
#define test_enter_folder(start, folder, size) 1
#define test_leave_folder(start, folder) (void)(start)
#endif

static int test_passes(const struct test_case *test, const char *folder, int verbose) {
    test_running = test->name;
    test_has_failed = 0;
    if (verbose) printf("\nRUN %s\n", test->name);
    fflush(stdout);
    test->run();
    test_reset();
    test_empty_folder(folder);
    return !test_has_failed;
}

int test_main(const struct test_case *tests, size_t count, int argc, char **argv) {
    static char start[4096], folder[4096];
    size_t verbose = argc > 1 && strcmp(argv[1], "--verbose") == 0;
    size_t named = (size_t)argc - 1 - verbose;
    size_t total = named > 0 ? named : count;
    size_t turn, at, passed = 0;

    if (argc > 1 && strcmp(argv[1], "--list") == 0) {
        for (at = 0; at < count; at++) puts(tests[at].name);
        return 0;
    }
    if (!test_enter_folder(start, folder, sizeof folder)) {
        perror("cannot make a temporary folder");
        return 2;
    }
    for (turn = 0; turn < total; turn++) {
        const char *wanted = named > 0 ? argv[1 + verbose + turn] : tests[turn].name;
        for (at = 0; at < count && strcmp(tests[at].name, wanted) != 0; at++) continue;
        if (at == count) printf("no test is named %s\n", wanted);
        else if (test_passes(&tests[at], folder, verbose > 0)) passed++;
    }
    test_leave_folder(start, folder);
    printf("\n%lu passed, %lu failed\n", (unsigned long)passed, (unsigned long)(total - passed));
    fflush(stdout);
    return passed == total ? 0 : 1;
}

#endif
