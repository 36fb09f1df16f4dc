#include <string.h>

#include "money.h"

static bool is_written_as(int cents, const char *expected) {
    char text[16];
    int parsed = 0;
    return money_format(cents, text, sizeof text) > 0 && strcmp(text, expected) == 0 && money_parse(text, &parsed) &&
           parsed == cents;
}

int main(void) {
    int sum = 0;
    bool is_right = is_written_as(1250, "12.50") && is_written_as(-307, "-3.07") && is_written_as(5, "0.05") &&
                    money_add(1250, -307, &sum) && sum == 943 && money_share(1000, 3, 0) == 334;
    return !is_right;
}
