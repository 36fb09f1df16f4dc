#include "ballot.hpp"

bool operator==(const Voter &one, const Voter &other) {
    return one.district == other.district && one.number == other.number;
}

bool operator<(const Voter &one, const Voter &other) {
    return one.district * 100 + one.number < other.district * 100 + other.number;
}

int StrictRule::quorum(int voters) const {
    int third = voters / 3;
    return 2 * third;
}

int count_between(const int *votes, int length, int low, int high) {
    int count = 0;
    int width = high - low;
    if (width < 0) {
        return -1;
    }
    for (int at = 0; at < length; at++) {
        int vote = votes[at];
        if (vote >= low && vote <= high) {
            count++;
            width = vote;
        }
    }
    return count;
}

int letters(const char *name) {
    if (name == nullptr) return 0;
    int length = 0;
    while (name[length]) length++;
    return length;
}

void enrol(const char **roll, const char *const *names, int length) {
    for (int at = 0; at < length; at++) {
        const char *name = names[at];
        roll[at] = name;
    }
}
