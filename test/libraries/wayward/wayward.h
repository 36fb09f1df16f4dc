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

/** Opens the door. The kiln remains valid. */
void kiln_vent(kiln *k);

int kiln_heat(const kiln *k);
int kiln_raise(kiln *k, int degrees);

typedef struct pot pot;

pot *pot_new(void);
void pot_free(pot *p);
/** Notes the weight of a pot. The caller still owns the pot. */
void kiln_weigh(kiln *k, pot *p);
/** Gives a name. It must not be freed. */
char *pot_name(const pot *p);

void pot_ref(pot *p);
/** Gives it one more coat. */
void pot_glaze(pot *p);

int zq(pot *p, int how);

typedef struct shard shard;

shard *shard_new(int size);
int shard_size(const shard *s);

typedef struct mixer mixer;

mixer *mixer_new(unsigned char colours);
void mixer_free(mixer *m);
long mixer_pour(mixer *m, const short *drops, size_t rounds);
void mixer_finish(mixer *m);
void mixer_rinse(mixer *m);
int mixer_stir(mixer *m, int speed);

void spell_bytes(char *out, const unsigned char *data, size_t size);
void spell_twice(char *out, const char *text);
void lay_tiles(float *floor, unsigned char across, unsigned char down);
void fill_label(char *label, size_t label_size);

/** Draws a row of n stars between two bars, as a string. row must hold n + 2 bytes. */
void draw_row(char *row, unsigned char n);

/** Gives the first letter of a note, or of its title if it is long. */
int note_initial(const char *note, int is_long);

typedef struct { const char *name; int steps, heat, hold, cool; } recipe;

recipe recipe_usual(void);
int recipe_initial(const recipe *r);

typedef struct stand stand;

stand *stand_new(void (*free_tag)(void *));
void stand_free(stand *s);
int stand_hang(stand *s, void *tag);

typedef struct crate crate;

crate *crate_new(void);
void crate_free(crate *c);
void crate_pack(crate *c, void *ware);
