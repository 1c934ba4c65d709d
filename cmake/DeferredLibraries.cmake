# defer_libraries(NAME...)
#
# For each pkg-config package NAME: an interface target NAME that has its headers and links nothing, and its file in the
# generated deferred_libraries.hpp. See protocol/deferred.hpp.
function(defer_libraries)
  foreach(package IN LISTS ARGN)
    string(REGEX MATCH "^[a-z0-9]+" name "${package}")
    pkg_check_modules(${name} REQUIRED ${package})
    add_library(${name} INTERFACE)
    target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIRS})

    # By its soname, which outlives an upgrade of the library.
    list(GET ${name}_LINK_LIBRARIES 0 link)
    execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${link}" OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "SONAME +([^\n]+)" _ "${headers}")
    cmake_path(REPLACE_FILENAME link "${CMAKE_MATCH_1}")
    string(APPEND constants "inline constexpr const char* ${name} = \"${link}\";\n")
  endforeach()
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/layers/protocol/deferred_libraries.hpp"
    CONTENT "#pragma once\nnamespace subagentd::libraries {\n@constants@}\n" @ONLY)
endfunction()
