# Each test_*.c is a program with one Check suite. All run from the repository's root.
file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_include_directories(test_support PUBLIC ${CMAKE_SOURCE_DIR})
target_link_libraries(test_support PUBLIC scree_internal PkgConfig::CHECK)

# The tests leave the user's caches alone, and set PoCL up as the program does.
# An instrumented build finds the kernels that the plain one made.
set(CACHES ${CMAKE_CURRENT_BINARY_DIR}/cache)
if(SCREE_INSTRUMENT)
  set(CACHES ${CMAKE_BINARY_DIR}/../tests/cache)
endif()
set(TEST_ENVIRONMENT
    SCREE=${CMAKE_BINARY_DIR}/scree
    SCREE_BUILD=${CMAKE_BINARY_DIR}
    SCREE_LIBRARY=${CMAKE_BINARY_DIR}/libscree.so.0
    SCREE_CACHE=${CACHES}/scree
    POCL_CACHE_DIR=${CACHES}/pocl
    POCL_WORK_GROUP_SPECIALIZATION=0
    # Packages are installed without bytecode, so the first import must keep it.
    PYTHONDONTWRITEBYTECODE=
    # In a container, mpirun is started by root, and with more ranks than cores.
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    # Tests run side by side, so a thread that spins takes its time from another.
    OMPI_MCA_mpi_yield_when_idle=1
    OMP_WAIT_POLICY=passive
    OPENBLAS_NUM_THREADS=1
    # Huge pages save LLVM and Oclgrind about 7% of their time.
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1
    # A report must not pass for one of scree's exit codes. LLVM brings its own signal stack. The
    # leak checker can crash on the thread-local storage of a library that was loaded late.
    ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:use_sigaltstack=0:intercept_tls_get_addr=0
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp:print_suppressions=0
    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1)

# scripts/test makes .venv, with what the Python tests import.
set(VENV ${CMAKE_SOURCE_DIR}/.venv)
set(PYTHON ${VENV}/bin/python)
if(EXISTS ${PYTHON})
  # PyTorch is 6 GB, so it comes only when a test needs it, and while the others run.
  add_test(NAME install_torch COMMAND bash -c "source scripts/setup.sh && install_torch"
           WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  set_tests_properties(install_torch PROPERTIES FIXTURES_SETUP torch COST 2000)
else()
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
               test_cli_fit.py test_cli_gradients.py test_engine test_engine_simulated
               test_simulated.py test_docs_examples.py test_python_install.py test_cli_ranks.py)

# Some tests build or install a copy of their own. Others load the library into a program that has
# no sanitizers, or load a library before theirs, or cap the address space that they need.
set(UNSUITED_TO_coverage "install|deb|docs_c_library|manual")
set(UNSUITED_TO_sanitizers
    "${UNSUITED_TO_coverage}|python|curvature.py|torch|docs|frozen|simulated|small_devices|test_limits")

# CI has time to run these under the sanitizers. The faults' jobs take in every command.
set(QUICK "^fuzz_|faults|^test_[a-z_]+$|cli_(basecall|conv|fit_plot|gradients|inspect|usage)")
set(NOT_QUICK "^test_(compile|diff|edges|engine|kernels|language_files|math|pool|table|targets)$")

# And no time for these at all.
set(SLOW_TESTS test_cli_published.py test_cli_ranks_train.py test_docs_examples.py test_edges
               test_engine_simulated test_python_install.py test_targets)

function(add_scree_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  if(SCREE_INSTRUMENT AND name MATCHES "${UNSUITED_TO_${SCREE_INSTRUMENT}}")
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 1800)
  if(NOT name IN_LIST TESTS_ON_WHOLE_POCL)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION
                                            LD_LIBRARY_PATH=path_list_append:${LEAN_POCL}/lib/driver)
  endif()
  if(name MATCHES "${QUICK}" AND NOT name MATCHES "${NOT_QUICK}")
    set_tests_properties(${name} PROPERTIES LABELS quick)
  endif()
  if(name IN_LIST SLOW_TESTS)
    set_tests_properties(${name} PROPERTIES LABELS slow)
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
  if(name MATCHES "_api$")
    target_link_libraries(${name} PRIVATE scree)
    set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  endif()
endforeach()

add_subdirectory(devices)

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

# Runs what unittest knows by the names that follow. Only a test with torch in its name has PyTorch.
function(add_python_test name)
  add_scree_test(${name} ${PYTHON} -m unittest --verbose ${ARGN})
  set(path ${CMAKE_SOURCE_DIR}/python)
  if(name MATCHES "torch")
    string(APPEND path :${VENV}/torch)
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED torch)
  endif()
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${path})
endfunction()

# Each test_*.py is a unittest module.
file(GLOB PYTHON_TESTS CONFIGURE_DEPENDS test_*.py)
list(FILTER PYTHON_TESTS EXCLUDE REGEX "/test_docs_pages.py$")
foreach(source IN LISTS PYTHON_TESTS)
  get_filename_component(name ${source} NAME_WE)
  add_python_test(${name}.py tests.${name})
endforeach()

# Each page of the manual is a test, so that they run side by side.
file(GLOB PAGES CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/README.md ${CMAKE_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS PAGES)
  get_filename_component(stem ${page} NAME_WE)
  string(MAKE_C_IDENTIFIER ${stem} stem)
  string(TOLOWER ${stem} stem)
  set(name test_docs_${stem})
  file(STRINGS ${page} imports REGEX "^(import|from) .*(torch|safetensors)")
  if(imports AND NOT name MATCHES "torch")
    string(APPEND name _with_torch)
  endif()
  add_python_test(${name} tests.test_docs_pages.Pages.test_${stem})
endforeach()

add_subdirectory(fuzz)
add_subdirectory(faults)
