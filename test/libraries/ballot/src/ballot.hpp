#pragma once

struct Voter {
    int district;
    int number;
};
bool operator==(const Voter &one, const Voter &other);
bool operator<(const Voter &one, const Voter &other);

class Rule {
public:
    virtual ~Rule() = default;
    virtual int quorum(int voters) const { return voters / 2; }
};

class StrictRule : public Rule {
public:
    int quorum(int voters) const override;
};

int count_between(const int *votes, int length, int low, int high);
int letters(const char *name);
void enrol(const char **roll, const char *const *names, int length);
