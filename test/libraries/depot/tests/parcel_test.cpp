#include <gtest/gtest.h>

#include "desk.h"

TEST(ParcelTest, SmallOneCostsTheBaseFee) {
    depot::Desk desk;
    depot::Parcel shoes(depot::Size(30, 20), 900);
    EXPECT_EQ(desk.fee(shoes), 300);
}

TEST(LetterTest, LightOneIsCheap) { EXPECT_EQ(depot::Desk().fee(15), 85); }
