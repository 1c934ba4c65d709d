#pragma once

#include <set>

#include "store/store.hpp"

namespace subagentd {

/// What the user has agreed to for good in one workspace. It is kept in our data, where no repository can write it.
class Consents {
 public:
  struct Given {
    std::set<std::string> grants;
    std::set<std::string> approvals;
  };

  Consents(Store& store, std::string workspace) : store_(store), workspace_(std::move(workspace)) {}

  Task<Result<Given>> load() const;
  /// These replace the earlier ones, so a grant that was changed and is changed back needs trust again.
  Task<Result<void>> set_grants(std::vector<std::string> grants) const;
  Task<Result<void>> add_approval(std::string approval) const;
  Task<Result<void>> clear() const;

 private:
  Store& store_;
  std::string workspace_;
};

}  // namespace subagentd
