# What test_simulated.py and test_small_devices.py run.
add_executable(inner inner.c)
target_link_libraries(inner PRIVATE test_support)
add_executable(plant plant.c)
target_link_libraries(plant PRIVATE scree_internal)

# Libraries for LD_PRELOAD. They are not instrumented, since a driver's own programs load them too.
foreach(name disguise journal mend)
  add_library(${name} MODULE ${name}.c)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET default)
endforeach()
