#include "parcel.h"

namespace depot {

Parcel::Parcel(Size size, int grams) : size_(size), grams_(grams) {}

bool Parcel::is_bulky() const { return size_.longest() > 60; }

} // namespace depot
