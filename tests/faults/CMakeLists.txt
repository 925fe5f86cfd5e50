# A copy of the program in which any one call that scree makes can be told to fail. The linker sends
# each function that a WRAP macro names to its wrapper, so the product holds nothing of this.
file(GLOB FAULT_SOURCES CONFIGURE_DEPENDS *.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${FAULT_SOURCES})

# The program's names are made local, since they may also be those of the library's insides.
set(PROGRAM_OBJECTS $<TARGET_OBJECTS:scree_cli> $<TARGET_OBJECTS:scree_commands>)
add_custom_command(
  OUTPUT program.o
  COMMAND ${CMAKE_LINKER} -r ${PROGRAM_OBJECTS} -o program.o
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden program.o
  COMMAND ${CMAKE_OBJCOPY} --globalize-symbol=main program.o
  DEPENDS scree_cli ${PROGRAM_OBJECTS}
  COMMAND_EXPAND_LISTS VERBATIM)

add_executable(faulty_scree ${FAULT_SOURCES} program.o $<TARGET_OBJECTS:scree_api>)
target_include_directories(faulty_scree PRIVATE ${CMAKE_SOURCE_DIR}/include)
target_link_libraries(faulty_scree PRIVATE scree_internal)
add_dependencies(faulty_scree test_support)
foreach(source IN LISTS FAULT_SOURCES)
  file(READ ${source} text)
  string(REGEX MATCHALL "\nWRAP[A-Z_]*\\([A-Za-z0-9_]+" wrappers "${text}")
  list(TRANSFORM wrappers REPLACE ".*\\(" "LINKER:--wrap=")
  target_link_options(faulty_scree PRIVATE ${wrappers})
endforeach()

add_python_test(test_faults_sweep.py tests.faults.test_sweep)
add_python_test(test_faults_mishaps.py tests.faults.test_mishaps)
set_tests_properties(test_faults_sweep.py PROPERTIES COST 1000)
