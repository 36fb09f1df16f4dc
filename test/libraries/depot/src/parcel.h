#pragma once

#include "size.h"

namespace depot {

class Parcel {
public:
    Parcel(Size size, int grams);
    int grams() const { return grams_; }
    // A parcel is bulky if a side is longer than 60 cm.
    bool is_bulky() const;

private:
    Size size_;
    int grams_;
};

template <class Number> Number at_least(Number value, Number floor) { return value < floor ? floor : value; }

} // namespace depot
