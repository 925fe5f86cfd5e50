# Joins the library's objects and any ARCHIVES into one. LOCALIZE has objcopy's flags, by which
# all but scree_* becomes local: hidden symbols alone would still clash with a program's own.
function(join_library output)
  cmake_parse_arguments(PARSE_ARGV 1 JOIN "" "" "ARCHIVES;LOCALIZE")
  set(join ${CMAKE_C_COMPILER} -r -nostdlib)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Under -flto it would keep its intermediate code, which objcopy cannot change.
    list(APPEND join -flinker-output=nolto-rel)
  endif()
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${join} -o ${output} $<TARGET_OBJECTS:scree_api> $<TARGET_FILE:scree_internal>
            ${JOIN_ARCHIVES}
    COMMAND ${CMAKE_OBJCOPY} ${JOIN_LOCALIZE} ${output}
    DEPENDS scree_api $<TARGET_OBJECTS:scree_api> scree_internal
    COMMENT "Joining the objects of the library"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
