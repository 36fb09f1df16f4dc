// A header-only queue that forgets its oldest item.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>

namespace ringlet {

template <class Item, std::size_t Capacity = 2> class Ring {
public:
    using size_type = std::size_t;

    void push(const Item &item) {
        if (size_ == Capacity) start_ = (start_ + 1) % Capacity, size_--;
        items_[(start_ + size_++) % Capacity] = item;
    }

    Item pop() {
        if (size_ == 0) throw std::out_of_range("the ring is empty");
        Item item = items_[start_];
        start_ = (start_ + 1) % Capacity, size_--;
        return item;
    }

    size_type size() const { return size_; }

private:
    Item items_[Capacity] = {};
    size_type start_ = 0, size_ = 0;
};

inline int count_odd(std::span<const int> numbers) {
    int count = 0;
    for (int number : numbers)
        if (number % 2 != 0) count++;
    return count;
}

} // namespace ringlet
