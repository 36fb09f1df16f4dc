#include "pantry.h"

int main(void) {
    pantry *shelf = pantry_parse("rice=500;salt=20", 16);
    pantry_store(shelf, pantry_jar_new("butter", 250, PANTRY_CHILLED));
    int is_right = pantry_count(shelf) == 3 && pantry_has(shelf, "salt");
    pantry_free(shelf);
    return !is_right;
}
