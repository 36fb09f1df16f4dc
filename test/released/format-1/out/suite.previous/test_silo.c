/* Tests of silo, the most valuable first. Written by Holdfast (suite format 1), and yours to change. */
#include "holdfast_check.h"

#include "silo.h"

static void tenths_returns_3_after_load(void) {
    silo *store = silo_new(6);
    int result;
    int result2;

    REQUIRE(store != NULL);
    CHECK_INT(silo_sacks(store), 0);

    result = silo_sacks(store);
    CHECK_INT(result, 0);
    /* declared: holdfast.contracts.toml:5 */
    CHECK(result >= 0);
    CHECK_INT(silo_load(store, 2), 0);
    result2 = silo_tenths(store);
    CHECK_INT(result2, 3);
    /* documented: "Returns how full it is in tenths, from 0 to 10." */
    CHECK(result2 >= 0 && result2 <= 10);
    CHECK_INT(silo_sacks(store), 2);

    silo_free(store);
}

static void grade_returns_1_with_negative_moisture(void) {
    int result = silo_grade(-1);
    CHECK_INT(result, 1);
    /* documented: "Returns the grade of that moisture, from 1 to 3." */
    CHECK(result >= 1 && result <= 3);
}

static void bay_returns_1(void) {
    int result = silo_bay(4);
    CHECK_INT(result, 1);
    /* documented: "Returns the bay for that weight, from 1 to 4." */
    CHECK(result >= 1 && result <= 4);
}

static void batch_returns_0(void) {
    CHECK_INT(silo_batch("/"), 0);
}

static void tenths_returns_1_after_load(void) {
    silo *store = silo_new(14);
    int result;

    REQUIRE(store != NULL);
    CHECK_INT(silo_sacks(store), 0);

    CHECK_INT(silo_load(store, -1), -1);
    CHECK_INT(silo_load(store, 2), 0);
    result = silo_tenths(store);
    CHECK_INT(result, 1);
    /* documented: "Returns how full it is in tenths, from 0 to 10." */
    CHECK(result >= 0 && result <= 10);
    CHECK_INT(silo_sacks(store), 2);

    silo_free(store);
}

static void sacks_returns_10_after_load(void) {
    silo *store = silo_new(45);
    int result;

    REQUIRE(store != NULL);
    CHECK_INT(silo_tenths(store), 0);

    CHECK_INT(silo_load(store, 10), 0);
    result = silo_sacks(store);
    CHECK_INT(result, 10);
    /* declared: holdfast.contracts.toml:5 */
    CHECK(result >= 0);
    CHECK_INT(silo_tenths(store), 2);

    silo_free(store);
}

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

static void grade_returns_3(void) {
    int result = silo_grade(13);
    CHECK_INT(result, 3);
    /* documented: "Returns the grade of that moisture, from 1 to 3." */
    CHECK(result >= 1 && result <= 3);
}

static void batch_for_several_inputs(void) {
#if LONG_MAX > 0x7fffffffL && CHAR_MIN < 0
    CHECK_INT(silo_batch("rye/a"), 97);
    CHECK_INT(silo_batch("/\303"), -61);
#endif
}

static void batch_returns_minus_1(void) {
#if LONG_MAX > 0x7fffffffL && CHAR_MIN < 0
    CHECK_INT(silo_batch("/\377"), -1);
#endif
}

static void new_returns_null(void) {
    CHECK_NULL(silo_new(0));
}

static void load_returns_minus_1_after_new(void) {
    silo *store = silo_new(1);
    REQUIRE(store != NULL);

    CHECK_INT(silo_load(store, 10), -1);
    /* mined: held on 427 of 427 fresh calls */
    CHECK(silo_sacks(store) >= 0);
    CHECK_INT(silo_sacks(store), 0);

    silo_free(store);
}

static void bay_returns_4(void) {
    int result = silo_bay(INT_MAX);
    CHECK_INT(result, 4);
    /* documented: "Returns the bay for that weight, from 1 to 4." */
    CHECK(result >= 1 && result <= 4);
}

static void fee_returns_50(void) {
    int result = silo_fee(INT_MAX);
    CHECK_INT(result, 50);
    /* documented: "Returns the fee for that many days, from 0 to 50." */
    CHECK(result >= 0 && result <= 50);
}

static const struct test_case tests[] = {
    TEST(tenths_returns_3_after_load),
    TEST(grade_returns_1_with_negative_moisture),
    TEST(bay_returns_1),
    TEST(batch_returns_0),
    TEST(tenths_returns_1_after_load),
    TEST(sacks_returns_10_after_load),
    TEST(tenths_returns_0_after_new),
    TEST(grade_returns_3),
    TEST(batch_for_several_inputs),
    TEST(batch_returns_minus_1),
    TEST(new_returns_null),
    TEST(load_returns_minus_1_after_new),
    TEST(bay_returns_4),
    TEST(fee_returns_50),
};

int main(int argc, char **argv) {
    return RUN_TESTS(tests, argc, argv);
}
