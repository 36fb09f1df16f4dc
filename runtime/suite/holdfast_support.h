/* What the tests beside this file need besides their framework. It is C++11, and yours to change. */
#ifndef HOLDFAST_SUPPORT_H
#define HOLDFAST_SUPPORT_H

#include <limits.h>
#include <setjmp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if defined(__unix__) || defined(__APPLE__) || defined(__MINGW32__)
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>
#endif

#include <cmath>
#include <ostream>
#include <string>

/* Each test file has its own copy of all this, and uses a part of it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
namespace {

#include "holdfast_compare.h"
#include "holdfast_data.h"

/* These make values that a framework can compare and print. */
std::string test_str(const char *text) { return text == nullptr ? "(a null pointer)" : text; }
std::string test_start(const char *text, size_t length) { return test_str(text).substr(0, length); }
std::string test_data(const void *bytes, size_t size) { return std::string(static_cast<const char *>(bytes), size); }
size_t test_length(const char *text) { return text == nullptr ? 0 : strlen(text); }

/* Whether the call leaves through an error callback. */
template <class Call> bool test_jumps(Call call) {
    test_may_jump = 1;
    if (setjmp(test_jump) != 0) {
        test_may_jump = 0;
        return true;
    }
    call();
    test_may_jump = 0;
    return false;
}

#ifdef TEST_HAS_POSIX
/* While one lives, the current folder is a new and empty one under $TMPDIR. */
class TestFolder {
public:
    TestFolder() {
        const char *parent = getenv(TEST_TEMPORARY_VARIABLE);
        if (getcwd(start, sizeof start) == nullptr || chdir(parent != nullptr && *parent != '\0' ? parent : P_tmpdir) != 0 ||
            !TEST_MAKE_FOLDER(name) || chdir(name) != 0 || getcwd(path, sizeof path) == nullptr) {
            perror("cannot make a temporary folder");
            abort();
        }
    }
    TestFolder(const TestFolder &) = delete;
    TestFolder &operator=(const TestFolder &) = delete;
    ~TestFolder() {
        test_reset();
        if (chdir(start) != 0) perror(start);
        erase(path);
    }

private:
    static void erase(const std::string &entry) {
        if (remove(entry.c_str()) == 0) return;
        if (DIR *folder = opendir(entry.c_str())) {
            while (const dirent *inner = readdir(folder)) {
                if (strcmp(inner->d_name, ".") != 0 && strcmp(inner->d_name, "..") != 0) erase(entry + "/" + inner->d_name);
            }
            closedir(folder);
        }
        remove(entry.c_str());
    }

    char name[13] = "tests-XXXXXX";
    char start[4096];
    char path[4096];
};
#else
struct TestFolder {
    ~TestFolder() { test_reset(); }
};
#endif

} // namespace
#pragma GCC diagnostic pop

#endif
