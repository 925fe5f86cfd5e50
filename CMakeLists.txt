cmake_minimum_required(VERSION 3.19)
project(scree VERSION 0.1.0 LANGUAGES C)
set(SUMMARY "find minima, roots and fits of formulas, and train networks, with OpenCL")

string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" IS_TOP_LEVEL)
option(SCREE_WERROR "Treat warnings as errors" OFF)
option(SCREE_TESTS "Build the tests, if Check is installed" ON)

if(IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_XOPEN_SOURCE=700 CL_TARGET_OPENCL_VERSION=120
                        SCREE_VERSION="${PROJECT_VERSION}")
# The host evaluator is the reference, so it rounds each operation as written.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -ffp-contract=off)
# Fields that are left out are meant to be zero.
add_compile_options(-Wno-missing-field-initializers)
if(SCREE_WERROR)
  add_compile_options(-Werror)
endif()

find_package(BISON 3.6 REQUIRED)
find_package(FLEX REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET jansson libutf8proc libxxhash zlib)

set(GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED})
include(cmake/instrument.cmake)

bison_target(parser grammar/parser.y ${GENERATED}/parser.c DEFINES_FILE ${GENERATED}/parser.h
             COMPILE_FLAGS "-Wall -Werror")
flex_target(lexer grammar/lexer.l ${GENERATED}/lexer.c)
add_flex_bison_dependency(lexer parser)
# Flex writes a function that exits, and the scanner never calls it.
set_source_files_properties(${GENERATED}/lexer.c PROPERTIES COMPILE_OPTIONS -Wno-unused-function)

file(GLOB_RECURSE EMBEDDED CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} kernels/*.cl
     grammar/*.expr)
add_custom_command(
  OUTPUT ${GENERATED}/embedded_files.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${EMBEDDED}" -DOUTPUT=${GENERATED}/embedded_files.c -P
          cmake/embed.cmake
  DEPENDS ${EMBEDDED} cmake/embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)

# The tests link this archive, to reach what libscree hides.
file(GLOB_RECURSE INTERNAL_SOURCES CONFIGURE_DEPENDS src/*.c runtime/*.c)
file(GLOB API_SOURCES CONFIGURE_DEPENDS runtime/api/*.c)
list(FILTER INTERNAL_SOURCES EXCLUDE REGEX "/runtime/(api|cluster/mpi)/[^/]*$")
add_library(scree_internal STATIC ${INTERNAL_SOURCES} ${BISON_parser_OUTPUTS} ${FLEX_lexer_OUTPUTS}
                                  ${GENERATED}/embedded_files.c)
target_include_directories(scree_internal PUBLIC src runtime ${GENERATED})
target_link_libraries(scree_internal PUBLIC OpenCL::OpenCL PkgConfig::LIBRARIES Threads::Threads m
                                            ${CMAKE_DL_LIBS})

add_library(scree_api OBJECT ${API_SOURCES})
target_include_directories(scree_api PRIVATE include)
target_link_libraries(scree_api PRIVATE scree_internal)

set(EXPORTS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
add_library(scree SHARED $<TARGET_OBJECTS:scree_api>)
add_library(scree::scree ALIAS scree)
target_include_directories(scree PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(scree PRIVATE scree_internal)
target_link_options(scree PRIVATE "LINKER:--version-script=${EXPORTS}")
set_target_properties(scree PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${EXPORTS}
                                       BUILD_RPATH_USE_ORIGIN ON)

file(GLOB_RECURSE COMMAND_SOURCES CONFIGURE_DEPENDS cli/*.c)
list(FILTER COMMAND_SOURCES EXCLUDE REGEX "/cli/(main\\.c|manual/[^/]*)$")
add_library(scree_commands OBJECT ${COMMAND_SOURCES})
target_include_directories(scree_commands PUBLIC cli)
target_link_libraries(scree_commands PUBLIC scree m)

add_executable(scree_cli cli/main.c)
target_link_libraries(scree_cli PRIVATE scree_commands)
set_target_properties(scree_cli PROPERTIES OUTPUT_NAME scree BUILD_RPATH_USE_ORIGIN ON)

include(cmake/join.cmake)
include(cmake/mpi.cmake)

# A wheel holds only what python/ installs, and has no symbolic links.
if(IS_TOP_LEVEL AND SKBUILD)
  add_subdirectory(python)
  return()
endif()
set_target_properties(scree PROPERTIES VERSION ${PROJECT_VERSION})

if(NOT SCREE_INSTRUMENT)
  include(cmake/static.cmake)
  include(cmake/install.cmake)
endif()
if(NOT IS_TOP_LEVEL)
  return()
endif()
if(NOT SCREE_INSTRUMENT)
  include(cmake/deb.cmake)
endif()

add_executable(bench_product bench/product.c)
target_link_libraries(bench_product PRIVATE scree_internal)
add_executable(bench_sequences bench/sequences.c)
target_link_libraries(bench_sequences PRIVATE scree scree_internal)
set_target_properties(bench_sequences PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_executable(fit_decay examples/c/fit_decay.c)
target_link_libraries(fit_decay PRIVATE scree)
set_target_properties(fit_decay PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

if(SCREE_TESTS)
  pkg_check_modules(CHECK IMPORTED_TARGET check)
  if(CHECK_FOUND)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "Check is not installed, so the tests are not built")
  endif()
endif()
