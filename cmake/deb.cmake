# `cpack` in the build folder makes a .deb of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The scree project" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${SUMMARY}")
set(CPACK_PACKAGE_DESCRIPTION
    "scree differentiates a formula, compiles it to OpenCL kernels, and runs many
descents at once, on a CPU or on any vendor's GPU.

This package holds the program, the C library and its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/deb_contents.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(WRITE ${STAGE}/triggers "activate-noawait ldconfig\n")
file(WRITE ${STAGE}/shlibs "libscree ${PROJECT_VERSION_MAJOR} scree (>= ${PROJECT_VERSION})\n")
if(TARGET scree_mpi)
  file(APPEND ${STAGE}/shlibs "libscree-mpi 0 scree (>= ${PROJECT_VERSION})\n")
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${STAGE}/triggers ${STAGE}/shlibs)
include(CPack)
