# Each test_*.c is a program with one Check suite. All run from the repository's root.
file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_include_directories(test_support PUBLIC ${CMAKE_SOURCE_DIR})
target_link_libraries(test_support PUBLIC scree_internal PkgConfig::CHECK)

# The tests leave the user's caches alone, and set PoCL up as the program does.
set(TEST_ENVIRONMENT
    SCREE=${CMAKE_BINARY_DIR}/scree SCREE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache/scree
    POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache/pocl POCL_WORK_GROUP_SPECIALIZATION=0)

# scripts/test makes .venv, with what the Python tests import.
set(PYTHON ${CMAKE_SOURCE_DIR}/.venv/bin/python)
if(NOT EXISTS ${PYTHON})
  set(PYTHON python3)
endif()

# PoCL 3.1 builds a small program in half the time with fewer built-in functions to read.
set(LEAN_POCL ${CMAKE_CURRENT_BINARY_DIR}/lean_pocl)
find_library(POCL_3_1 libpocl.so.2.10.0)
if(POCL_3_1 AND EXISTS ${PYTHON})
  add_custom_command(
    OUTPUT ${LEAN_POCL}.stamp
    COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/support/lean_pocl.py ${POCL_3_1} ${LEAN_POCL}
    COMMAND ${CMAKE_COMMAND} -E touch ${LEAN_POCL}.stamp
    DEPENDS support/lean_pocl.py ${POCL_3_1}
    VERBATIM)
  add_custom_target(lean_pocl DEPENDS ${LEAN_POCL}.stamp)
  add_dependencies(test_support lean_pocl)
endif()
set(TESTS_ON_WHOLE_POCL test_api test_cache test_choice test_device)

# These start first, so that no core waits for one of them at the end.
set(LONG_TESTS test_cli_published.py test_search test_cli_census.py test_edges test_kernels
               test_cli_fit.py test_cli_gradients.py)

function(add_scree_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 900)
  if(NOT name IN_LIST TESTS_ON_WHOLE_POCL)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION
                                            LD_LIBRARY_PATH=path_list_append:${LEAN_POCL}/lib/driver)
  endif()
  if(name IN_LIST LONG_TESTS)
    set_tests_properties(${name} PROPERTIES COST 1000)
  endif()
endfunction()

file(GLOB C_TESTS CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS C_TESTS)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_scree_test(${name} ${name})
endforeach()
foreach(name test_api test_decode_api test_model_api test_tensor_api)
  target_link_libraries(${name} PRIVATE scree)
  set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
endforeach()

# A simulator runs the GPU's kernels. It reports a bad access or a race, but still exits with 0.
find_program(OCLGRIND oclgrind)
if(OCLGRIND)
  foreach(name test_curvature_styles test_decoder test_engine)
    add_scree_test(${name}_simulated ${OCLGRIND} --data-races --local-mem-size 49152
                   $<TARGET_FILE:${name}>)
    set_tests_properties(${name}_simulated PROPERTIES FAIL_REGULAR_EXPRESSION
                         "Invalid|data race|divergence|FATAL")
    set_property(TEST ${name}_simulated APPEND PROPERTY ENVIRONMENT SCREE_DEVICE=Oclgrind)
  endforeach()
endif()

# Each test_*.py is a unittest module.
file(GLOB PYTHON_TESTS CONFIGURE_DEPENDS test_*.py)
foreach(source IN LISTS PYTHON_TESTS)
  get_filename_component(name ${source} NAME_WE)
  add_scree_test(${name}.py ${PYTHON} -m unittest --verbose tests.${name})
endforeach()
