/* Tests of silo, for the unit silo. Written by Holdfast (suite format 1), and yours to change. */
#include "holdfast_check.h"

#include "silo.h"

static void tenths_returns_0_after_new(void) {
    silo *store = silo_new(1);
    int result;

    REQUIRE(store != NULL);

    result = silo_tenths(store);
    CHECK_INT(result, 0);
    /* documented: "Returns how full it is in tenths, from 0 to 10." */
    CHECK(result >= 0 && result <= 10);
    CHECK_INT(silo_sacks(store), 0);

    silo_free(store);
}

static void tenths_returns_9_after_load(void) {
    silo *store = silo_new(8);
    int result;

    REQUIRE(store != NULL);
    CHECK_INT(silo_sacks(store), 0);

    CHECK_INT(silo_load(store, 7), 0);
    result = silo_tenths(store);
    CHECK_INT(result, 9);
    /* documented: "Returns how full it is in tenths, from 0 to 10." */
    CHECK(result >= 0 && result <= 10);
    CHECK_INT(silo_sacks(store), 7);

    silo_free(store);
}

static const struct test_case tests[] = {
    TEST(tenths_returns_0_after_new),
    TEST(tenths_returns_9_after_load),
};

int main(int argc, char **argv) {
    return RUN_TESTS(tests, argc, argv);
}
