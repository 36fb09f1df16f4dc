#pragma once

#include "carrier.h"
#include "parcel.h"

namespace depot {

class Desk {
public:
    // The fee for a parcel, in cents.
    int fee(const Parcel &parcel) const;
    // The fee for a letter, in cents.
    int fee(int grams) const;

    // Hands the parcel over if the carrier has room for it.
    bool ship(const Parcel &parcel, Carrier &carrier);
    int shipped() const { return shipped_; }

    // Ten parcels or more earn a rebate of five percent.
    static int rebate(int parcels);

    // No source defines it.
    void audit();

private:
    int surcharge(int grams) const;
    int forgotten(int grams) const;
    int shipped_ = 0;
};

} // namespace depot
