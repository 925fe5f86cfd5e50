# Each fuzz_NAME.c is a libFuzzer target, and its test is a short run with a fixed seed.
# scripts/fuzz is the long run. run.py says what NAME.dict and NAME.flags add.
file(GLOB FUZZERS CONFIGURE_DEPENDS fuzz_*.c)
file(GLOB FUZZ_SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c)
if(NOT SCREE_INSTRUMENT STREQUAL "sanitizers")
  # Never built: it tells clang-tidy how they compile.
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${FUZZERS} ${FUZZ_SUPPORT_SOURCES})
  target_include_directories(fuzz_sources PRIVATE ${CMAKE_SOURCE_DIR} ${CMAKE_SOURCE_DIR}/include)
  target_link_libraries(fuzz_sources PRIVATE scree_internal)
  return()
endif()

add_library(fuzz_support STATIC ${FUZZ_SUPPORT_SOURCES})
target_include_directories(fuzz_support PUBLIC ${CMAKE_SOURCE_DIR})
target_link_libraries(fuzz_support PUBLIC scree_internal)

foreach(source IN LISTS FUZZERS)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_scree_test(${name} ${PYTHON} -m tests.fuzz.run $<TARGET_FILE:${name}>)
endforeach()

# A model's metadata is read by the library's own entry point.
target_link_libraries(fuzz_safetensors PRIVATE scree_api)
target_include_directories(fuzz_safetensors PRIVATE ${CMAKE_SOURCE_DIR}/include)
