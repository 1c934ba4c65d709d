#pragma once

#include "tools/tool.hpp"
#include "workspace/change.hpp"
#include "workspace/text_edit.hpp"

namespace subagentd::tools {

/// What `write` and `edit` share: the preview, the promise that an approved change is the one made, and the refusal
/// to lose what someone else wrote.
class FileChange : public Call {
 public:
  std::string path;

  std::optional<std::string> target_path() const override { return path; }
  Task<Result<std::optional<Preview>>> preview(const Context& context) override;
  Task<Result<Outcome>> run(const Context& context) override;

 protected:
  /// Runs off the loop. There is no content if there is no file.
  virtual Result<Rewritten> rewrite(const std::optional<std::string>& content, Quoting quoting) const = 0;
  virtual bool replaces_whole_file() const = 0;

 private:
  Task<Result<Change>> plan(const Context& context);
  Outcome outcome_of(Change change, std::string new_version, const Context& context) const;

  std::optional<FileState> previewed_;
  std::string remark_;  ///< About the latest plan.
};

}  // namespace subagentd::tools
