/* HOLDFAST_SHOW prints a number or a string on part of one line. It does not compile for a value of any other type. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void holdfast_show_signed(long long value) { printf(" %lld", value); }
static void holdfast_show_unsigned(unsigned long long value) { printf(" %llu", value); }
static void holdfast_show_real(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) == value) printf(" %s", text);
    else printf(" %.17g", value);
}

static void holdfast_show_bytes(const char *bytes, size_t size) {
    size_t at;
    printf(" \"");
    for (at = 0; at < size; at++) {
        unsigned char byte = (unsigned char)bytes[at];
        printf(byte < ' ' || byte > '~' || byte == '"' || byte == '\\' ? "\\%03o" : "%c", byte);
    }
    printf("\"");
}

static void holdfast_show_text(const char *text) {
    if (text == NULL) printf(" NULL");
    else holdfast_show_bytes(text, strlen(text));
}

/* Prints the text that its argument expands to. */
#define HOLDFAST_QUOTE(...) #__VA_ARGS__
#define HOLDFAST_SHOW_EXPANSION(...) printf(" %s", *HOLDFAST_QUOTE(__VA_ARGS__) ? HOLDFAST_QUOTE(__VA_ARGS__) : "empty")

#ifdef __cplusplus
#include <type_traits>

template <class T> typename std::enable_if<std::is_arithmetic<T>::value>::type holdfast_show(T value) {
    if (std::is_floating_point<T>::value) holdfast_show_real(value);
    else if (std::is_signed<T>::value) holdfast_show_signed(value);
    else holdfast_show_unsigned(value);
}
template <class T> typename std::enable_if<std::is_enum<T>::value>::type holdfast_show(T value) {
    holdfast_show(static_cast<typename std::underlying_type<T>::type>(value));
}
static void holdfast_show(const char *text) { holdfast_show_text(text); }
/* A string or a view of one. */
template <class T> auto holdfast_show(const T &text) -> decltype(holdfast_show_bytes(text.data(), text.size())) {
    holdfast_show_bytes(text.data(), text.size());
}
/* A duration, in seconds. */
template <class T, class Period = typename T::period> void holdfast_show(T duration) {
    holdfast_show_real(static_cast<double>(duration.count()) * Period::num / Period::den);
}
/* A container of numbers. */
template <class T>
auto holdfast_show(const T &items) -> typename std::enable_if<
    std::is_arithmetic<typename T::value_type>::value && !std::is_same<typename T::value_type, char>::value,
    decltype(void(items.begin()))>::type {
    for (auto item : items) holdfast_show(item);
}
#define HOLDFAST_SHOW(value) holdfast_show(value)
#else
/* Adding 0 promotes a narrow integer or an enum, and turns an array into a pointer. */
#define HOLDFAST_SHOW(value) _Generic((value) + 0, \
    int: holdfast_show_signed, long: holdfast_show_signed, long long: holdfast_show_signed, \
    unsigned: holdfast_show_unsigned, unsigned long: holdfast_show_unsigned, \
    unsigned long long: holdfast_show_unsigned, \
    float: holdfast_show_real, double: holdfast_show_real, long double: holdfast_show_real, \
    char *: holdfast_show_text, const char *: holdfast_show_text)(value)
#endif
