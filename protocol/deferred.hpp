#pragma once

#include <atomic>

#include "deferred_libraries.hpp"

/// libcurl, libgit2, libxml2 and libedit bring some forty libraries with them, whose loading is most of this program's
/// start and much of its memory. A relay or a keeper needs none of them, so each is loaded at its first call.
namespace subagentd {

/// Throws if the library or the function is not installed.
void* find_function(const char* library, const char* name);

template <class Function>
class Deferred {
 public:
  constexpr Deferred(const char* library, const char* name) noexcept : library_(library), name_(name) {}

  Function* get() const {
    if (address_ == nullptr) address_ = reinterpret_cast<Function*>(find_function(library_, name_));
    return address_;
  }
  auto operator()(auto... arguments) const { return get()(arguments...); }

 private:
  const char* library_;
  const char* name_;
  mutable std::atomic<Function*> address_ = nullptr;
};

/// For a unique_ptr or a shared_ptr.
template <auto& function>
struct ReleaseWith {
  void operator()(auto* handle) const { function(handle); }
};

}  // namespace subagentd

/// In our namespace, makes the C function `name` stand for that of one of deferred_libraries.hpp.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name.
#define SUBAGENTD_DEFER(library, name) \
  inline constinit const Deferred<decltype(::name)> name { libraries::library, #name }
// NOLINTEND(bugprone-macro-parentheses)
