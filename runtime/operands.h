// Makes clang tell the types that a test compares: its warning about holdfast_tell spells out the template's arguments.
// src/emit/frameworks/operand-types.ts reads them, and names the kinds in the same order.
#include <type_traits>

template <class T> constexpr int holdfast_kind() {
    return std::is_same<T, bool>::value                ? 1
           : std::is_integral<T>::value                ? (std::is_signed<T>::value || sizeof(T) < sizeof(int) ? 2 : 3)
           : std::is_enum<T>::value                    ? (std::is_convertible<T, long>::value ? 4 : 5)
           : std::is_floating_point<T>::value          ? 6
           : std::is_convertible<T, const char *>::value ? 7
           : std::is_pointer<T>::value                 ? 8
                                                       : 0;
}

template <int Left, int Right, int AreAlike> struct holdfast_kinds {};

template <class A, class B>
holdfast_kinds<holdfast_kind<A>(), holdfast_kind<B>(), std::is_same<A, B>::value> holdfast_operands(A, B);

template <int Index, int Left, int Right, int AreAlike>
[[deprecated]] void holdfast_tell(holdfast_kinds<Left, Right, AreAlike>);
