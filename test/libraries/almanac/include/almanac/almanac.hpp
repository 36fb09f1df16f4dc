// A calendar of named days, written to use what a C++ API may.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace almanac {

enum class Season { winter, spring, summer, autumn };

struct BadDate : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

class Date {
public:
    static constexpr int months = 12;

    /// Throws BadDate for a month outside the year, or a day outside the month.
    explicit Date(int month, int day = 1);
    static Date parse(std::string_view text);

    int month() const { return month_; }
    int day() const { return day_; }
    Season season() const;
    std::string text() const;
    Date &operator+=(int days);

    friend bool operator==(const Date &a, const Date &b) { return a.month_ == b.month_ && a.day_ == b.day_; }

private:
    int month_, day_;
};

bool operator!=(const Date &a, const Date &b);
bool operator<(const Date &a, const Date &b);
bool operator>(const Date &a, const Date &b);
std::ostream &operator<<(std::ostream &out, const Date &date);

class Listener {
public:
    virtual ~Listener() = default;
    virtual bool on_day(const std::string &name, int month) = 0;
};

class Titled {
public:
    virtual ~Titled() = default;
    const std::string &title() const { return title_; }
    void retitle(std::string title) { title_ = std::move(title); }

private:
    std::string title_;
};

class Counted {
public:
    virtual ~Counted() = default;
    int changes() const { return changes_; }

protected:
    int changes_ = 0;
};

class Calendar : public Titled, public Counted {
public:
    Calendar() = default;
    Calendar(const Calendar &other) = default;
    Calendar(Calendar &&other) noexcept;
    Calendar &operator=(const Calendar &other);
    void swap(Calendar &other) noexcept;

    void mark(const std::string &name, const Date &date);
    void mark(const std::string &name, int month);
    void mark(const std::string &name, bool is_summer);
    void mark_all(const std::map<std::string, int> &months);
    std::size_t read(std::istream &in);

    std::size_t size() const { return days_.size(); }
    const Date &at(const std::string &name) const;
    std::optional<int> month_of(const std::string &name) const;
    std::vector<std::string> names() const;
    std::pair<int, int> span() const;
    std::unique_ptr<Date> first() const;
    void tell(Listener &listener) const;
    int count_if(const std::function<bool(int)> &is_wanted) const;

    template <class Number> Number share_in(Season season) const { return static_cast<Number>(count_in(season)) / 2; }

private:
    int count_in(Season season) const;
    std::map<std::string, Date> days_;
};

int count_slashes(const char *begin, const char *end);
int latest_month(const std::vector<int> &months);

namespace detail {
int days_in(int month);
}

} // namespace almanac

template <> struct std::hash<almanac::Date> {
    std::size_t operator()(const almanac::Date &date) const;
};
