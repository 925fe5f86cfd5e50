# Builds that watch the host code as the tests run it. scripts/test makes each in a folder of its own.
set(SCREE_INSTRUMENT "" CACHE STRING "Build with sanitizers (needs Clang) or with coverage")
if(SCREE_INSTRUMENT STREQUAL "sanitizers")
  set(flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
  # libFuzzer's counters, only in what reads input, since they slow the arithmetic.
  file(GLOB_RECURSE readers src/support/*.c src/syntax/*.c src/ir/lower/*.c runtime/io/*.c)
  set_source_files_properties(${readers} runtime/device/cache.c ${GENERATED}/parser.c
                              ${GENERATED}/lexer.c PROPERTIES COMPILE_FLAGS -fsanitize=fuzzer-no-link)
elseif(SCREE_INSTRUMENT STREQUAL "coverage")
  set(flags --coverage)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -fno-inline")
elseif(SCREE_INSTRUMENT)
  message(FATAL_ERROR "SCREE_INSTRUMENT is sanitizers or coverage, not ${SCREE_INSTRUMENT}")
else()
  return()
endif()
add_compile_options(${flags})
add_link_options(${flags})
