#pragma once

namespace depot {

// In centimetres.
class Size {
public:
    Size(int length, int width) : length_(length), width_(width) {}
    int longest() const { return length_ > width_ ? length_ : width_; }

private:
    int length_;
    int width_;
};

} // namespace depot
