cmake_minimum_required(VERSION 3.13)
project(stow VERSION 1.2.0 LANGUAGES C)

add_library(stow src/map.c src/ring.c src/status.c src/vec.c)
target_include_directories(stow PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
set_target_properties(stow PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(stow PRIVATE -Wall -Wextra)
endif()

install(TARGETS stow ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
install(DIRECTORY include/stow DESTINATION include)
