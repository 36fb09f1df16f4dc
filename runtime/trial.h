/* What a program from a model is compiled with while it is on trial. src/llm/tasks/programs/trial.ts reads what this logs. */
#ifndef HOLDFAST_TRIAL_H
#define HOLDFAST_TRIAL_H

void holdfast_program(void);
void holdfast_log(char what, int subject, int holds);
void holdfast_log_value(char what, int subject, int type_class, long whole, double real, const char *text);
long holdfast_vary_whole(long value, int is_claim);
double holdfast_vary_real(double value, int is_claim);
char *holdfast_vary_text(const char *value, int is_claim);
void holdfast_leave(const char *file, int line);

#define HOLDFAST_VALUE(what, subject, value, text) \
    holdfast_log_value(what, subject, __builtin_classify_type(value), (long)(value), \
                       _Generic((value), float: (value), double: (value), default: 0.0), (const char *)(text))
#define HOLDFAST_CLAIM(subject, condition) holdfast_log('a', subject, (condition) ? 1 : 0)
#define HOLDFAST_LEAVE holdfast_leave(__FILE__, __LINE__)
#undef assert
#define assert(condition) ((condition) ? (void)0 : HOLDFAST_LEAVE)

#endif
