# add_layer(NAME FOLDER [USES layer...] [LIBRARIES library...] [SOURCES generated...])
#
# One static library for each folder. A layer's headers are reached as "NAME/file.hpp" through a link that only its
# users have on their include path, so an include that points the wrong way does not compile. LIBRARIES are private.
function(add_layer name folder)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "USES;LIBRARIES;SOURCES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  add_library(${name} STATIC ${sources} ${layer_SOURCES})

  set(window "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${window}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${window}/${name}" SYMBOLIC)
  target_include_directories(${name} PUBLIC "${window}")
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE ${layer_LIBRARIES})
  if(layer_USES)
    target_precompile_headers(${name} REUSE_FROM protocol)
  endif()
endfunction()
