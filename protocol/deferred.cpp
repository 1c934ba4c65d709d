#include "protocol/deferred.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace subagentd {

void* find_function(const char* library, const char* name) {
  void* const loaded = dlopen(library, RTLD_LAZY);
  void* const function = loaded != nullptr ? dlsym(loaded, name) : nullptr;
  if (function == nullptr)
    throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is per thread.
  return function;
}

}  // namespace subagentd
