cmake_minimum_required(VERSION 3.13)
project(pantry C)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -pedantic)

add_library(pantry src/pantry.c src/list.c src/scale.c)
target_include_directories(pantry PUBLIC include)
install(FILES include/pantry.h DESTINATION include)

enable_testing()
add_executable(smoke tests/smoke.c)
target_link_libraries(smoke pantry)
add_test(NAME smoke COMMAND smoke)
