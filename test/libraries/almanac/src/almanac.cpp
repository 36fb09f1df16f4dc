// With ALMANAC_FAULTS in the environment, one function breaks each law of a C++ value.
#include "almanac/almanac.hpp"

#include <cstdio>
#include <cstdlib>
#include <istream>
#include <ostream>

static const bool faulty = std::getenv("ALMANAC_FAULTS") != nullptr;

namespace almanac {

int detail::days_in(int month) { return month == 2 ? 28 : 30; }

Date::Date(int month, int day) : month_(month), day_(day) {
    if (month < 1 || month > months) throw BadDate("no such month");
    if (day < 1 || day > detail::days_in(month)) throw BadDate("no such day");
}

Date Date::parse(std::string_view text) {
    int month = 0, day = 0;
    if (text.size() > 5 || std::sscanf(std::string(text).c_str(), "%d/%d", &month, &day) != 2) throw BadDate("no date");
    return Date(month, day);
}

Season Date::season() const { return static_cast<Season>(month_ % 12 / 3); }
std::string Date::text() const { return std::to_string(month_) + "/" + std::to_string(day_); }

Date &Date::operator+=(int days) {
    for (int left = days < 0 ? 0 : days % 358; left > 0; left--) {
        if (++day_ > detail::days_in(month_)) day_ = 1, month_ = month_ % months + 1;
    }
    return *this;
}

bool operator!=(const Date &a, const Date &b) { return a.month() != b.month() || (!faulty && a.day() != b.day()); }

bool operator<(const Date &a, const Date &b) {
    return a.month() < b.month() || ((faulty || a.month() == b.month()) && a.day() < b.day());
}

bool operator>(const Date &a, const Date &b) { return b < a; }
std::ostream &operator<<(std::ostream &out, const Date &date) { return out << date.text(); }

Calendar::Calendar(Calendar &&other) noexcept : Titled(other), Counted(other), days_(std::move(other.days_)) {
    if (faulty && days_.size() > 1) days_.erase(days_.begin());
}

Calendar &Calendar::operator=(const Calendar &other) {
    Titled::operator=(other);
    Counted::operator=(other);
    if (!faulty || !other.days_.empty()) days_ = other.days_;
    return *this;
}

void Calendar::swap(Calendar &other) noexcept {
    std::swap<Titled>(*this, other);
    std::swap(changes_, other.changes_);
    if (!faulty || !days_.empty()) days_.swap(other.days_);
}

void Calendar::mark(const std::string &name, const Date &date) {
    days_.insert_or_assign(name, date);
    changes_++;
}

void Calendar::mark(const std::string &name, int month) { mark(name, Date(month)); }
void Calendar::mark(const std::string &name, bool is_summer) { mark(name, Date(is_summer ? 7 : 1)); }

void Calendar::mark_all(const std::map<std::string, int> &months) {
    for (const auto &[name, month] : months) mark(name, month);
}

std::size_t Calendar::read(std::istream &in) {
    std::size_t count = 0;
    for (std::string name; count < 8 && in >> name; count++) mark(name, 1);
    return count;
}

const Date &Calendar::at(const std::string &name) const { return days_.at(name); }

std::optional<int> Calendar::month_of(const std::string &name) const {
    auto found = days_.find(name);
    return found == days_.end() ? std::nullopt : std::optional<int>(found->second.month());
}

std::vector<std::string> Calendar::names() const {
    std::vector<std::string> all;
    for (const auto &day : days_) all.push_back(day.first);
    return all;
}

std::pair<int, int> Calendar::span() const {
    if (days_.empty()) return {0, 0};
    return {days_.begin()->second.month(), days_.rbegin()->second.month()};
}

std::unique_ptr<Date> Calendar::first() const { return days_.empty() ? nullptr : std::make_unique<Date>(days_.begin()->second); }

void Calendar::tell(Listener &listener) const {
    for (const auto &[name, date] : days_) {
        if (!listener.on_day(name, date.month())) return;
    }
}

int Calendar::count_if(const std::function<bool(int)> &is_wanted) const {
    int count = 0;
    for (const auto &day : days_) count += is_wanted(day.second.month());
    return count;
}

int Calendar::count_in(Season season) const {
    int count = 0;
    for (const auto &day : days_) count += day.second.season() == season;
    return count;
}

int count_slashes(const char *begin, const char *end) {
    int count = 0;
    for (; begin != end; begin++) count += *begin == '/';
    return count;
}

int latest_month(const std::vector<int> &months) {
    int latest = 0;
    for (int month : months) latest = month > latest ? month : latest;
    return latest;
}

} // namespace almanac

std::size_t std::hash<almanac::Date>::operator()(const almanac::Date &date) const {
    std::size_t place = faulty && date.month() > 4 ? reinterpret_cast<std::size_t>(&date) : 0;
    return static_cast<std::size_t>(date.month() * 32 + date.day()) + place;
}
