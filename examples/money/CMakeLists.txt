cmake_minimum_required(VERSION 3.13)
project(money C)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -pedantic)

add_library(money src/money.c)
target_include_directories(money PUBLIC include)
install(FILES include/money.h DESTINATION include)

enable_testing()
add_executable(smoke tests/smoke.c)
target_link_libraries(smoke money)
add_test(NAME smoke COMMAND smoke)
