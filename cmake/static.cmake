# The static library. Hidden symbols would still clash with a program's own, so the objects are
# joined into one, in which all but scree_* can be local.
set(JOINED ${GENERATED}/scree${CMAKE_C_OUTPUT_EXTENSION})
set(JOIN ${CMAKE_C_COMPILER} -r -nostdlib)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Under -flto it would keep its intermediate code, which objcopy cannot change.
  list(APPEND JOIN -flinker-output=nolto-rel)
endif()
add_custom_command(
  OUTPUT ${JOINED}
  COMMAND ${JOIN} -o ${JOINED} $<TARGET_OBJECTS:scree_api> $<TARGET_FILE:scree_internal>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${JOINED}
  DEPENDS scree_api $<TARGET_OBJECTS:scree_api> scree_internal
  COMMENT "Joining the objects of the static library"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(scree_static STATIC ${JOINED})
add_library(scree::static ALIAS scree_static)
target_include_directories(scree_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
get_target_property(DEPENDENCIES scree_internal INTERFACE_LINK_LIBRARIES)
target_link_libraries(scree_static INTERFACE "$<BUILD_INTERFACE:${DEPENDENCIES}>")
set_target_properties(scree_static PROPERTIES OUTPUT_NAME scree EXPORT_NAME static LINKER_LANGUAGE C)

# The same by name, for the installed package.
set(STATIC_NEEDS OpenCL ${LIBRARIES_LIBRARIES})
set(STATIC_NEEDS_OF_LIBC pthread m ${CMAKE_DL_LIBS})
