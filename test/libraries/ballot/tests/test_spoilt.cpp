#include "ballot.hpp"

int main() { return letters("four") != 5; }
