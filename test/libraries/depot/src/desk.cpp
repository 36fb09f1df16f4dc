#include "desk.h"

namespace depot {

static int started_kilos(int grams) { return grams % 1000 == 0 ? grams / 1000 : grams / 1000 + 1; }

int Desk::fee(const Parcel &parcel) const {
    if (parcel.grams() <= 0 || parcel.grams() > 30000) return -1;
    if (parcel.is_bulky()) return 2 * DEPOT_BASE_FEE + surcharge(parcel.grams());
    return DEPOT_BASE_FEE + surcharge(parcel.grams());
}

int Desk::fee(int grams) const {
    if (grams <= 20) return 85;
    return 160;
}

bool Desk::ship(const Parcel &parcel, Carrier &carrier) {
    if (!carrier.has_room(parcel.grams())) return false;
    carrier.collect(parcel.grams());
    shipped_++;
    return true;
}

int Desk::rebate(int parcels) {
    if (parcels > 10) return 5;
    return 0;
}

int Desk::surcharge(int grams) const {
    if (grams <= 2000) return 0;
    return 50 * started_kilos(grams);
}

int Desk::forgotten(int grams) const { return grams > 0 && shipped_ > 0; }

} // namespace depot
