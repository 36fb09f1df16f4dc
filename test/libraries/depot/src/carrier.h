#pragma once

namespace depot {

// Takes parcels away.
class Carrier {
public:
    virtual ~Carrier() = default;
    virtual bool has_room(int grams) const = 0;
    virtual void collect(int grams) = 0;
};

} // namespace depot
