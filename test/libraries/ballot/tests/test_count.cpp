#include "ballot.hpp"

int main() {
    const int votes[] = {1, 5, 9, 4};
    const char *const names[] = {"a", "b", "c"};
    const char *roll[] = {"", "", ""};
    enrol(roll, names, 3);
    return count_between(votes, 4, 4, 5) != 2 || letters(nullptr) != 0 || *roll[1] != 'b' || *roll[2] != 'c';
}
