# What a wheel holds besides python/scree: the library, and the program. Of the system's libraries
# they need only libc, zlib and the OpenCL loader.

# An archive that was compiled for programs alone fails in a shared library's link.
function(suits_shared_library out archive)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -shared -o ${CMAKE_CURRENT_BINARY_DIR}/trial.so
                          -Wl,--version-script=${EXPORTS},--whole-archive ${archive}
                          -Wl,--no-whole-archive
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${status}" 0 suits)
  set(${out} ${suits} PARENT_SCOPE)
endfunction()

# Puts a copy beside libscree, under the name that the loader will ask for.
function(bundle library)
  file(REAL_PATH ${library} file)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${file} has no SONAME")
  endif()
  install(FILES ${file} DESTINATION scree RENAME ${CMAKE_MATCH_1})
endfunction()

# On a system with no archives, the program keeps needing the shared libraries.
set(FOR_LIBRARY "")
set(FOR_PROGRAM "")
set(ARCHIVES "")
foreach(name library IN ZIP_LISTS LIBRARIES_LIBRARIES LIBRARIES_LINK_LIBRARIES)
  if(NOT name MATCHES "^(jansson|utf8proc|xxhash)$")
    list(APPEND FOR_LIBRARY ${library})
    list(APPEND FOR_PROGRAM ${library})
    continue()
  endif()
  get_filename_component(folder ${library} DIRECTORY)
  set(archive ${folder}/lib${name}.a)
  if(EXISTS ${archive})
    list(APPEND ARCHIVES ${archive})
  else()
    list(APPEND FOR_PROGRAM ${library})
  endif()
  suits_shared_library(suits ${archive})
  if(suits)
    list(APPEND FOR_LIBRARY ${archive})
  else()
    list(APPEND FOR_LIBRARY ${library})
    bundle(${library})
  endif()
  if(EXISTS /usr/share/doc/lib${name}-dev/copyright)
    file(REAL_PATH /usr/share/doc/lib${name}-dev/copyright licence)
    install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${name}.txt)
  endif()
endforeach()

set_target_properties(PkgConfig::LIBRARIES PROPERTIES INTERFACE_LINK_LIBRARIES "${FOR_LIBRARY}")
set_target_properties(scree PROPERTIES INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS scree LIBRARY DESTINATION scree NAMELINK_SKIP)

# The way from bin/ to the package depends on the Python, so the program has its own copy of the
# library. That is one object in which all but scree_* is local, since the program's names clash
# with jansson's.
set(JOINED ${CMAKE_CURRENT_BINARY_DIR}/library${CMAKE_C_OUTPUT_EXTENSION})
join_library(${JOINED} ARCHIVES ${ARCHIVES} LOCALIZE --wildcard --keep-global-symbol=scree_*)
add_executable(scree_whole ${PROJECT_SOURCE_DIR}/cli/main.c $<TARGET_OBJECTS:scree_commands>
                           ${JOINED})
target_include_directories(scree_whole PRIVATE ${PROJECT_SOURCE_DIR}/cli
                                               ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(scree_whole PRIVATE OpenCL::OpenCL ${FOR_PROGRAM} Threads::Threads m
                                          ${CMAKE_DL_LIBS})
set_target_properties(scree_whole PROPERTIES OUTPUT_NAME scree)
set_target_properties(scree_cli PROPERTIES EXCLUDE_FROM_ALL ON)
install(TARGETS scree_whole RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})

# The program looks for the module by name, under mpirun alone.
if(TARGET scree_mpi)
  set_target_properties(scree_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set_target_properties(scree_whole PROPERTIES INSTALL_RPATH "$ORIGIN/../lib"
                                               BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS scree_mpi LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/lib)
endif()
