#include "ballot.hpp"

int main() {
    const Voter voters[] = {{2, 1}, {1, 2}, {1, 3}};
    const StrictRule strict;
    const Rule &rule = strict;
    return rule.quorum(30) != 20 || voters[0] < voters[1] || voters[1] == voters[2];
}
