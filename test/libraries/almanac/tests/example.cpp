#include "almanac/almanac.hpp"

int main() {
    almanac::Calendar calendar;
    almanac::Date date = almanac::Date::parse("6/21");
    calendar.mark("solstice", date);
    return calendar.share_in<double>(almanac::Season::summer) > 0 ? 0 : 1;
}
