#include "tools/long_output.hpp"

#include "base/loop.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd::tools {
namespace {

// The end has the larger share: that is where a build says what went wrong.
constexpr std::size_t start_bytes = max_output_bytes / 4;
constexpr std::size_t end_bytes = max_output_bytes - start_bytes;
constexpr std::size_t longest_character = 4;

}  // namespace

Task<> LongOutput::append(std::string_view bytes) {
  const bool saving = total_bytes_ < max_saved_bytes && !spill_error_;
  total_bytes_ += bytes.size();
  kept_ += bytes;
  if (total_bytes_ <= max_output_bytes) co_return;
  if (saving) {
    const auto job = [&] { return save(spill_ ? bytes : kept_); };
    const auto saved = co_await loop::offload(job);
    if (!saved) spill_error_ = saved.error();
  }
  // A little more than is shown stays on each side of the cut, so that text() can find where characters begin.
  constexpr auto kept_bytes = max_output_bytes + (2 * longest_character);
  if (kept_.size() > kept_bytes) kept_.erase(start_bytes + longest_character, kept_.size() - kept_bytes);
}

Result<void> LongOutput::save(std::string_view bytes) {
  if (!spill_) {
    auto file = files::make_private_folder(std::string(files::folder_of(spill_file_))).and_then([&] {
      return files::open_private(spill_file_);
    });
    if (!file) return failure(file.error());
    spill_ = std::move(*file);
  }
  return files::write_all(spill_, bytes);
}

std::string LongOutput::text() const {
  if (total_bytes_ <= max_output_bytes) return kept_;
  const auto start = text::head(kept_, start_bytes);
  const auto end = text::tail(kept_, end_bytes);
  const auto saved =
      total_bytes_ > max_saved_bytes ? fmt::format("The first {} MiB are", max_saved_bytes >> 20) : "All of it is";
  const auto rest = spill_error_ ? "They could not be saved. " + spill_error_->message
                                 : fmt::format("{} in {}, for read or grep.", saved, spill_file_);
  return fmt::format("{}\n[{} bytes are cut here. {}]\n{}", start, total_bytes_ - start.size() - end.size(), rest, end);
}

}  // namespace subagentd::tools
