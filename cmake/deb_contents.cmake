# CPack runs this on the installed files, before it packs them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(root "${CPACK_TEMPORARY_DIRECTORY}")

# Sets `out` to the packages that `binaries` link. CPack's own scan would make MPI a dependency.
function(find_linked_packages out binaries)
  # dpkg-shlibdeps must run in a source package, and takes DEBIAN for the root of a binary one.
  set(source "${CPACK_TOPLEVEL_DIRECTORY}/source")
  file(WRITE "${source}/debian/control" "")
  file(COPY ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA} DESTINATION "${root}/DEBIAN")
  execute_process(COMMAND dpkg-shlibdeps -O -xscree "-S${root}" ${binaries}
                  WORKING_DIRECTORY "${source}" OUTPUT_VARIABLE line ERROR_VARIABLE complaint
                  RESULT_VARIABLE status OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REMOVE_RECURSE "${root}/DEBIAN")
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "dpkg-shlibdeps, from the package dpkg-dev, failed: ${status}\n${complaint}")
  endif()
  string(REPLACE "shlibs:Depends=" "" line "${line}")
  set(${out} "${line}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files "${root}/*")

set(binaries ${files})
list(FILTER binaries INCLUDE REGEX "/(bin/scree|libscree\\.so\\.${CPACK_PACKAGE_VERSION})$")
find_linked_packages(linked "${binaries}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${linked}, pocl-opencl-icd | opencl-icd")

set(module ${files})
list(FILTER module INCLUDE REGEX "/libscree-mpi\\.so[.0-9]*$")
if(module)
  file(RPATH_REMOVE FILE "${module}") # a packaged MPI is on the loader's path
  find_linked_packages(linked "${module}")
  string(REPLACE ", " ";" linked "${linked}")
  list(FILTER linked INCLUDE REGEX "mpi")
  list(JOIN linked ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
endif()

foreach(file IN LISTS files)
  if(file MATCHES "/man1/scree\\.1$")
    execute_process(COMMAND gzip -9n "${file}" COMMAND_ERROR_IS_FATAL ANY)
  elseif(file MATCHES "^(.*/zsh)/site-functions/_scree$")
    # Debian's zsh looks for site-functions only under /usr/local.
    file(RENAME "${CMAKE_MATCH_1}/site-functions" "${CMAKE_MATCH_1}/vendor-completions")
  endif()
endforeach()

# Whatever the umask was.
execute_process(COMMAND chmod -R u=rwX,go=rX "${root}" COMMAND_ERROR_IS_FATAL ANY)
