# A release is optimised for size: the largest part of the program's memory is its own code, and most of its time goes
# to the kernel.
set(CMAKE_CXX_FLAGS_RELEASE "-Os -DNDEBUG -ffunction-sections -fdata-sections")
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON CACHE BOOL "Optimise the whole program as it is linked")
  # g++ 12 gives a coroutine that two files compile two frame types, which the optimiser would take to be unrelated.
  # Define such a one in a source file.
  add_link_options(-Werror=odr LINKER:--gc-sections,-z,pack-relative-relocs)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_compile_options(-mstringop-strategy=libcall) # -Os would copy with `rep movsb`, which is slow for short texts.
  endif()
endif()

# optimise_for_speed(SOURCE...)
#
# For the few files that go through text byte by byte.
function(optimise_for_speed)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)
endfunction()
