// A correct library, written with the idioms that tempt a tool into unfair calls and false alarms.
#pragma once

#include <cassert>
#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace rack {

/// A width in whole units.
class Width {
public:
    /// Makes a width.
    explicit Width(int units) : units_(units) {}
    /// Returns the units.
    int units() const { return units_; }
    /// Compares two widths.
    static bool less_equal(const Width &a, const Width &b) { return a.units_ <= b.units_; }

private:
    int units_;
};

/// A row of numbers. Copies are independent.
class Row {
public:
    using const_iterator = std::vector<int>::const_iterator;

    Row() = default;
    Row(const Row &other) = default;
    Row(std::initializer_list<int> items) : items_(items) {}
    /// Adds an item at the end.
    Row &add(int item) {
        items_.push_back(item);
        return *this;
    }
    /// Returns the number of items.
    std::size_t size() const { return items_.size(); }
    const int &operator[](std::size_t index) const { return items_.data()[index]; }
    /// Returns an item, or throws std::out_of_range.
    int at(std::size_t index) const { return items_.at(index); }
    /// Returns the newest item.
    /// @pre !empty()
    int newest() const { return items_.data()[items_.size() - 1]; }
    const_iterator begin() const { return items_.begin(); }
    const_iterator end() const { return items_.end(); }
    void erase(const_iterator position) { items_.erase(position); }
    void rotate_to(const_iterator position) { items_.erase(items_.begin(), position); }
    /// Writes the items.
    void save(std::ostream &out) const { out << items_.size(); }
    /// Calls `visit` with each item.
    template <class F> void for_each(F visit) const {
        for (int item : items_) visit(item);
    }

private:
    std::vector<int> items_;
};

/// Counts its letters when it is first asked to.
class Label {
public:
    /// Makes a label.
    explicit Label(const std::string &text) : text_(text) {}
    /// Counts the letters of a long label.
    void measure() const { letters_ = text_.size() > 3 ? static_cast<int>(text_.size()) : 0; }
    /// Returns the letters that were counted.
    int letters() const { return letters_; }

private:
    std::string text_;
    mutable int letters_ = 0;
};

/// Prints labels.
class Printer {
public:
    /// Chooses whether to print backwards.
    void reverse(bool is_reversed) { is_reversed_ = is_reversed; }
    /// Tells whether it prints backwards.
    bool is_reversed() const { return is_reversed_; }
    /// Drops its fonts.
    void unload() { fonts_.clear(); }
    /// Returns one of its fonts.
    const Label &font(int fontid) const { return fonts_[static_cast<std::size_t>(fontid)]; }

private:
    std::vector<Label> fonts_{Label("plain")};
    bool is_reversed_ = false;
};

/// Tells whether a buffer starts one byte into a block of 1024.
inline bool is_aligned(const void *buffer) { return reinterpret_cast<std::size_t>(buffer) % 1024 == 1; }

/// Returns the first letter of a word.
inline char initial(const char *word) {
    assert(word[0] != '\0');
    return (word[0] ? word : nullptr)[0];
}

inline char second_letter(const std::string &word) { return std::vector<char>(word.begin(), word.end()).data()[1]; }

/// Returns the nearest value from lo to hi.
inline int clamp(int value, int lo, int hi) { return value < lo ? lo : hi < value ? hi : value; }

/// Returns the width of a word, if it has one.
inline std::optional<Width> width_of(const std::string &word) {
    return word.empty() ? std::nullopt : std::optional<Width>(Width(static_cast<int>(word.size())));
}

/// Tells whether a wait is over a minute.
inline bool is_long(std::chrono::seconds wait) { return wait.count() > 60; }

/// Is told of a tour.
class Guide {
public:
    virtual ~Guide() = default;
    /// The tour begins.
    virtual void arrive() { stops_ = &count_; }
    /// The tour goes on.
    virtual void advance() { ++*stops_; }
    Guide() = default;
    Guide(const Guide &) = delete;

private:
    int count_ = 0, *stops_ = nullptr;
};

/// Leads a guide round.
inline void tour(Guide &guide) {
    guide.arrive();
    guide.advance();
}

/// Sums the samples.
inline float loudness(const float *samples, unsigned count) {
    float sum = 0;
    for (unsigned at = 0; at < 2 * count; at++) sum += samples[at];
    return sum;
}

/// Holds numbered settings.
class Mixer {
public:
    /// Changes a setting.
    void set_setting(int id, int value) {
        values_[id] = value;
        if (id == 0) values_[1] = value / 2;
    }
    /// Reads a setting.
    int get_setting(int id) const { return values_.count(id) ? values_.at(id) : 0; }

private:
    std::map<int, int> values_;
};

} // namespace rack
