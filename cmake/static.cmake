# The static library.
set(JOINED ${GENERATED}/scree${CMAKE_C_OUTPUT_EXTENSION})
join_library(${JOINED} LOCALIZE --localize-hidden)

add_library(scree_static STATIC ${JOINED})
add_library(scree::static ALIAS scree_static)
target_include_directories(scree_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
get_target_property(DEPENDENCIES scree_internal INTERFACE_LINK_LIBRARIES)
target_link_libraries(scree_static INTERFACE "$<BUILD_INTERFACE:${DEPENDENCIES}>")
set_target_properties(scree_static PROPERTIES OUTPUT_NAME scree EXPORT_NAME static LINKER_LANGUAGE C)

# The same by name, for the installed package.
set(STATIC_NEEDS OpenCL ${LIBRARIES_LIBRARIES})
set(STATIC_NEEDS_OF_LIBC pthread m ${CMAKE_DL_LIBS})
