cmake_minimum_required(VERSION 3.13)
project(intmap C)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -pedantic)

add_library(intmap src/intmap.c)
target_include_directories(intmap PUBLIC include)
install(FILES include/intmap.h DESTINATION include)

enable_testing()
add_executable(smoke tests/smoke.c)
target_link_libraries(smoke intmap)
add_test(NAME smoke COMMAND smoke)
