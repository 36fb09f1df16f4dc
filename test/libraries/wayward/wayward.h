/* Each function either has a bug that an experiment could take for a rule, or a rule that looks like a bug. */
#include <stddef.h>

typedef struct kiln kiln;

kiln *kiln_new(void);
void kiln_free(kiln *k);

/** Gives the heat of a cone. Returns -1 if cone is negative or greater than 10. */
int cone_heat(int cone);
/** Gives the minutes for which a glaze soaks. */
int soak_minutes(int glaze);
/** Gives the heat of the last zone. */
int kiln_last_zone(const kiln *k);
/** Waits for the kiln to cool. */
void kiln_cool(kiln *k);
