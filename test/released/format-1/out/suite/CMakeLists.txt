# Written by Holdfast. The tests need only the library and a C compiler.
#
# In the library's own CMake build, add_subdirectory() this folder. By itself:
#   cmake -S . -B build -DLIBRARY_DIR=path/to/library && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.13)
project(holdfast_suite C)
enable_testing()

set(LIBRARY_TARGET "silo" CACHE STRING "The library's target, when this folder is part of its build")
set(LIBRARY_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE PATH "The library's source folder")
set(LIBRARY_FILE "" CACHE FILEPATH "A built library to link, instead of compiling its sources")
set(LIBRARY_INCLUDE_DIRS "" CACHE STRING "Folders of headers that the library's own build generates")

find_package(Threads)
if(TARGET ${LIBRARY_TARGET})
  set(under_test ${LIBRARY_TARGET})
elseif(LIBRARY_FILE)
  set(under_test "${LIBRARY_FILE}")
else()
  set(under_test library_under_test)
  add_library(${under_test} STATIC
    "${LIBRARY_DIR}/silo.c")
  target_compile_definitions(${under_test} PRIVATE)
  target_include_directories(${under_test} PRIVATE ${LIBRARY_INCLUDE_DIRS}
    "${LIBRARY_DIR}/")
endif()

function(holdfast_add_test name)
  set(files "")
  foreach(file ${ARGN}) # Deleting a file of tests takes no change here.
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
      list(APPEND files ${file})
    else()
      message(WARNING "${file} is gone. If it has a new name, give that here or call holdfast run.")
    endif()
  endforeach()
  if(NOT files)
    return()
  endif()
  add_executable(${name} ${files})
  target_include_directories(${name} PRIVATE ${LIBRARY_INCLUDE_DIRS}
    "${LIBRARY_DIR}/")
  target_link_libraries(${name} PRIVATE ${under_test} "m" ${CMAKE_THREAD_LIBS_INIT})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

holdfast_add_test(holdfast_test_silo test_silo.c)

include("${CMAKE_CURRENT_SOURCE_DIR}/unit.cmake" OPTIONAL)
