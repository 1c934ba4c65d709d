#pragma once

#include <sys/stat.h>

#include "platform/files.hpp"

/// What the implementations of files.hpp share.
namespace subagentd::files {

Stamp stamp_of(const struct stat& info);

/// open(2), closed on exec. A failure reads "Cannot VERB PATH: reason."
Result<Fd> open_path(const std::string& path, int flags, Links links, std::string_view verb);

/// A handle on a folder, for the *at calls. Makes what is missing of it, and follows no link.
Result<Fd> make_folder_without_links(const std::string& path);

/// For a link where Links::refuse allows none.
Failure became_link(std::string_view path);

}  // namespace subagentd::files
