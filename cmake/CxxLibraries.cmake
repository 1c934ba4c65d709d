# The compiled C++ libraries, as the targets fmt, re2, spdlog and yaml.
#
# Where the system has archives of them, an optimised program holds the parts that it uses, and of the C++ runtime too.
# Each of its processes is then 2 MiB smaller, and quicker to start and to fork. One shared library among them would
# bring the whole runtime back, so it is all or none.
option(SUBAGENTD_STATIC_CXX "Link the C++ libraries into the program, where the system has their archives" ON)

find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(re2 REQUIRED re2) # Not as a target: its compiler flags would rule out the precompiled header.
pkg_check_modules(yaml REQUIRED yaml-cpp)
foreach(name re2 yaml)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIRS})
  list(TRANSFORM ${name}_STATIC_LIBRARIES REPLACE "^(re2|yaml-cpp|absl_.+)$" "-l:lib\\1.a" OUTPUT_VARIABLE ${name}_archives)
endforeach()

if(SUBAGENTD_STATIC_CXX AND CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  include(CheckCXXSourceCompiles)
  set(runtime -static-libstdc++ -static-libgcc)
  set(CMAKE_REQUIRED_LIBRARIES ${runtime} ${re2_archives} ${yaml_archives})
  check_cxx_source_compiles([[
    #include <re2/re2.h>
    #include <yaml-cpp/parser.h>
    int main() { return RE2("a").ok() && YAML::Parser(); }]] has_cxx_archives)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()

if(runtime AND has_cxx_archives)
  add_link_options(${runtime})
  target_link_libraries(re2 INTERFACE ${re2_archives})
  target_link_libraries(yaml INTERFACE ${yaml_archives})
  # No system has an archive of fmt. This compiles its functions once, and not in each file that formats.
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/fmt.cpp" CONTENT "#include <fmt/format.h>\n")
  add_library(fmt STATIC "${PROJECT_BINARY_DIR}/fmt.cpp")
  target_compile_options(fmt PRIVATE -O2 -fkeep-inline-functions)
  target_link_libraries(fmt PRIVATE fmt::fmt-header-only)
  add_library(spdlog INTERFACE)
  target_compile_definitions(spdlog INTERFACE SPDLOG_FMT_EXTERNAL)
  set_source_files_properties(daemon/base/log.cpp PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY SKIP_PRECOMPILE_HEADERS ON)
else()
  target_link_libraries(re2 INTERFACE ${re2_LINK_LIBRARIES})
  target_link_libraries(yaml INTERFACE ${yaml_LINK_LIBRARIES})
  add_library(fmt ALIAS fmt::fmt)
  add_library(spdlog ALIAS spdlog::spdlog)
endif()
