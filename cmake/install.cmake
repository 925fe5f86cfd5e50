# What `cmake --install` gives. The files find each other by relative paths, so the prefix can be
# chosen at install time, and moved afterwards.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(STAGE ${PROJECT_BINARY_DIR}/to_install)

# Sets `out` to the folder `to`, as a file in the folder `from` names it, where `origin` is that
# file's word for its own folder. A folder that was given as an absolute path cannot move.
function(scree_path_between out origin from to)
  if(IS_ABSOLUTE "${from}" OR IS_ABSOLUTE "${to}")
    get_filename_component(path "${to}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  else()
    file(RELATIVE_PATH path "/${from}" "/${to}")
    string(REGEX REPLACE "/$" "" path "${origin}/${path}")
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# The program is linked again, since CMake would make room in the first one's RPATH with empty
# entries, and the loader takes those for the working folder.
scree_path_between(PROGRAM_RPATH "$ORIGIN" "${CMAKE_INSTALL_BINDIR}" "${CMAKE_INSTALL_LIBDIR}")
add_executable(scree_installed cli/main.c)
target_link_libraries(scree_installed PRIVATE scree_commands)
set_target_properties(scree_installed PROPERTIES OUTPUT_NAME scree RUNTIME_OUTPUT_DIRECTORY ${STAGE}
                                                 BUILD_WITH_INSTALL_RPATH ON)
set_property(TARGET scree_installed APPEND PROPERTY INSTALL_RPATH "${PROGRAM_RPATH}")
install(TARGETS scree_installed)

install(TARGETS scree scree_static EXPORT scree INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET scree_mpi)
  # A cluster's MPI is seldom on the loader's path, so the module keeps the way to it.
  set_target_properties(scree_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                                             BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(scree_mpi PRIVATE "LINKER:-soname,$<TARGET_FILE_NAME:scree_mpi>")
  install(TARGETS scree_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} NAMELINK_SKIP)
endif()
install(DIRECTORY include/scree TYPE INCLUDE FILES_MATCHING PATTERN *.h)

set(PACKAGE_FOLDER ${CMAKE_INSTALL_LIBDIR}/cmake/scree)
configure_file(cmake/scree-config.cmake.in ${STAGE}/scree-config.cmake @ONLY)
write_basic_package_version_file(${STAGE}/scree-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT scree NAMESPACE scree:: FILE scree-targets.cmake DESTINATION ${PACKAGE_FOLDER})
install(FILES ${STAGE}/scree-config.cmake ${STAGE}/scree-config-version.cmake
        DESTINATION ${PACKAGE_FOLDER})

set(PC_FOLDER ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
scree_path_between(PC_LIBDIR "\${pcfiledir}" "${PC_FOLDER}" "${CMAKE_INSTALL_LIBDIR}")
scree_path_between(PC_INCLUDEDIR "\${pcfiledir}" "${PC_FOLDER}" "${CMAKE_INSTALL_INCLUDEDIR}")
set(PC_PRIVATE ${STATIC_NEEDS} ${STATIC_NEEDS_OF_LIBC})
list(JOIN PC_PRIVATE " -l" PC_PRIVATE)
configure_file(cmake/scree.pc.in ${STAGE}/scree.pc @ONLY)
install(FILES ${STAGE}/scree.pc DESTINATION ${PC_FOLDER})

# Side by side, as in the checkout, so that the links between them hold.
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.svg)
install(DIRECTORY examples TYPE DOC PATTERN "build*" EXCLUDE PATTERN __pycache__ EXCLUDE)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page or completions: the tool that writes them cannot run here")
  return()
endif()

file(GLOB MANUAL_SOURCES CONFIGURE_DEPENDS cli/manual/*.c)
add_executable(scree_manual ${MANUAL_SOURCES})
target_compile_definitions(scree_manual PRIVATE SUMMARY="${SUMMARY}")
target_link_libraries(scree_manual PRIVATE scree_commands)
set(MANUALS scree.1 scree.bash scree.zsh scree.fish)
list(TRANSFORM MANUALS PREPEND ${STAGE}/)
add_custom_command(OUTPUT ${MANUALS} COMMAND scree_manual ${MANUALS} DEPENDS scree_manual
                   COMMENT "Writing the man page and the completions" VERBATIM)
add_custom_target(scree_manuals ALL DEPENDS ${MANUALS})

set(SHARE ${CMAKE_INSTALL_DATAROOTDIR})
install(FILES ${STAGE}/scree.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${STAGE}/scree.bash DESTINATION ${SHARE}/bash-completion/completions RENAME scree)
install(FILES ${STAGE}/scree.zsh DESTINATION ${SHARE}/zsh/site-functions RENAME _scree)
install(FILES ${STAGE}/scree.fish DESTINATION ${SHARE}/fish/vendor_completions.d)
