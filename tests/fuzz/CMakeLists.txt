# A libFuzzer program for each file. It needs clang, and SUBAGENTD_SANITIZE with fuzzer-no-link.
file(GLOB targets CONFIGURE_DEPENDS *.cpp)
add_custom_target(fuzzers)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(fuzz-${name} PRIVATE catalog model)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endforeach()

# The one file of the engine that parses, without the wait for the rest.
target_sources(fuzz-mentions PRIVATE "${PROJECT_SOURCE_DIR}/daemon/engine/mentions.cpp")
target_include_directories(fuzz-mentions PRIVATE "${PROJECT_BINARY_DIR}/layers/engine")
