cmake_minimum_required(VERSION 3.22)
project(subagentd VERSION 0.1.0 LANGUAGES CXX)

option(SUBAGENTD_TESTS "Build the unit tests" OFF)
option(SUBAGENTD_WERROR "Treat warnings as errors" OFF)
set(SUBAGENTD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initialisers leave optional fields out on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -fstack-protector-strong)
add_link_options(LINKER:--as-needed)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # False alarms inside std::string and std::optional: GCC bugs 105329 and 80635.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-fpch-preprocess) # Lets ccache work with a precompiled header.
endif()
if(SUBAGENTD_WERROR)
  add_compile_options(-Werror)
endif()
if(SUBAGENTD_SANITIZE)
  add_compile_options(-fsanitize=${SUBAGENTD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # To relocate the sanitizers' tables would take half of each test's time.
  add_link_options(-fsanitize=${SUBAGENTD_SANITIZE} -no-pie)
endif()

find_package(CLI11 REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
add_library(asio INTERFACE)
target_include_directories(asio SYSTEM INTERFACE "${ASIO_INCLUDE_DIR}")
target_link_libraries(asio INTERFACE Threads::Threads)

include(cmake/Optimisation.cmake)
include(cmake/CxxLibraries.cmake)
include(cmake/DeferredLibraries.cmake)
include(cmake/EmbedAgents.cmake)
include(cmake/Layers.cmake)
defer_libraries(libcurl libedit libgit2 libxml-2.0)
embed_agents("${PROJECT_BINARY_DIR}/built_in_agents.cpp")

add_layer(protocol protocol)
target_link_libraries(protocol PUBLIC fmt nlohmann_json::nlohmann_json tl::expected ${CMAKE_DL_LIBS})
target_compile_definitions(protocol PUBLIC SUBAGENTD_VERSION="${PROJECT_VERSION}")

# Only others' headers, which never change. Parsing them is over a third of the time that a typical file takes.
target_precompile_headers(protocol PRIVATE
  <algorithm> <chrono> <coroutine> <functional> <list> <map> <memory> <optional> <set> <span> <stop_token> <string>
  <unordered_map> <variant> <vector> <fmt/format.h> <nlohmann/json_fwd.hpp> <tl/expected.hpp>)

add_layer(base daemon/base USES protocol LIBRARIES asio re2 spdlog)
add_layer(platform daemon/platform USES base LIBRARIES libcurl)
add_layer(permission daemon/permission USES base)
add_layer(workspace daemon/workspace USES platform LIBRARIES Iconv::Iconv libgit2)
add_layer(config daemon/config USES permission platform LIBRARIES Iconv::Iconv yaml)
add_layer(catalog daemon/catalog USES config SOURCES "${PROJECT_BINARY_DIR}/built_in_agents.cpp")
add_layer(store daemon/store USES workspace LIBRARIES PkgConfig::sqlite)
add_layer(model daemon/model USES config)
add_layer(mcp daemon/mcp USES config)
add_layer(tools daemon/tools USES mcp workspace LIBRARIES libxml)
add_layer(engine daemon/engine USES catalog model store tools)
add_layer(history daemon/history USES engine)
add_layer(setup daemon/setup USES engine)
add_layer(server daemon/server USES history setup)
add_layer(cli clients/cli USES protocol LIBRARIES CLI11::CLI11 libedit Threads::Threads)

optimise_for_speed(
  protocol/json/value.cpp protocol/json/writer.cpp protocol/text.cpp
  daemon/base/glob.cpp daemon/base/ids.cpp daemon/base/sse.cpp
  daemon/permission/matching.cpp daemon/permission/rules.cpp daemon/permission/sensitive_paths.cpp
  daemon/workspace/diff.cpp daemon/workspace/encoding.cpp daemon/workspace/text_edit.cpp
  daemon/store/knowledge.cpp daemon/tools/read.cpp)

add_executable(subagentd daemon/main.cpp)
target_link_libraries(subagentd PRIVATE cli server)
target_link_options(subagentd PRIVATE LINKER:--export-dynamic-symbol=_gnutls_global_init_skip) # See platform/http.cpp.
include(cmake/Install.cmake)

if(SUBAGENTD_TESTS)
  find_package(doctest REQUIRED)
  file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(unit-tests ${unit_sources})
  target_link_libraries(unit-tests PRIVATE doctest::doctest engine)
  target_precompile_headers(unit-tests REUSE_FROM protocol)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(tests/fuzz)
endif()
