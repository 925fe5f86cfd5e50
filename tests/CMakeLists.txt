# Each test_*.c is a program with one Check suite. All run from the repository's root.
file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_include_directories(test_support PUBLIC ${CMAKE_SOURCE_DIR})
target_link_libraries(test_support PUBLIC scree_internal PkgConfig::CHECK)

# The tests leave the user's caches alone, and set PoCL up as the program does.
set(TEST_ENVIRONMENT
    SCREE=${CMAKE_BINARY_DIR}/scree SCREE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache/scree
    POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache/pocl POCL_WORK_GROUP_SPECIALIZATION=0)

function(add_scree_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 900)
endfunction()

file(GLOB C_TESTS CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS C_TESTS)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_scree_test(${name} ${name})
endforeach()
target_link_libraries(test_api PRIVATE scree)
set_target_properties(test_api PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
target_link_libraries(test_tensor_api PRIVATE scree)
set_target_properties(test_tensor_api PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

# Each test_*.py is a unittest module. scripts/test makes .venv, with what they import.
set(PYTHON ${CMAKE_SOURCE_DIR}/.venv/bin/python)
if(NOT EXISTS ${PYTHON})
  set(PYTHON python3)
endif()
file(GLOB PYTHON_TESTS CONFIGURE_DEPENDS test_*.py)
foreach(source IN LISTS PYTHON_TESTS)
  get_filename_component(name ${source} NAME_WE)
  add_scree_test(${name}.py ${PYTHON} -m unittest --verbose tests.${name})
endforeach()
