/*
 * Stands before the C library's <assert.h> where the harness compiles the user's properties. An `assert` in the file that
 * HOLDFAST_PROPERTY_FILE names also reports that it ran. One in the library's headers stays an ordinary `assert`.
 */
#include_next <assert.h>

#ifndef NDEBUG
#ifdef __cplusplus
extern "C" void holdfast_assert(int holds, const char *condition, unsigned line);
#define HOLDFAST_AT_RUN_TIME !__builtin_is_constant_evaluated()
#else
void holdfast_assert(int holds, const char *condition, unsigned line);
#define HOLDFAST_AT_RUN_TIME 1
#endif

#undef assert
#define assert(...) \
    (__builtin_strcmp(__FILE_NAME__, HOLDFAST_PROPERTY_FILE) == 0 && HOLDFAST_AT_RUN_TIME \
         ? holdfast_assert((__VA_ARGS__) ? 1 : 0, #__VA_ARGS__, __LINE__) \
         : (__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
