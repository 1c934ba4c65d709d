#pragma once

#include <git2.h>

#include "protocol/deferred.hpp"

namespace subagentd {

SUBAGENTD_DEFER(libgit2, git_diff_buffers);
SUBAGENTD_DEFER(libgit2, git_diff_options_init);
SUBAGENTD_DEFER(libgit2, git_error_last);
SUBAGENTD_DEFER(libgit2, git_index_free);
SUBAGENTD_DEFER(libgit2, git_index_get_bypath);
SUBAGENTD_DEFER(libgit2, git_index_open);
SUBAGENTD_DEFER(libgit2, git_libgit2_init);
SUBAGENTD_DEFER(libgit2, git_merge_file);
SUBAGENTD_DEFER(libgit2, git_merge_file_result_free);
SUBAGENTD_DEFER(libgit2, git_odb_add_disk_alternate);
SUBAGENTD_DEFER(libgit2, git_odb_exists_ext);
SUBAGENTD_DEFER(libgit2, git_odb_free);
SUBAGENTD_DEFER(libgit2, git_odb_hash);
SUBAGENTD_DEFER(libgit2, git_odb_object_data);
SUBAGENTD_DEFER(libgit2, git_odb_object_free);
SUBAGENTD_DEFER(libgit2, git_odb_object_size);
SUBAGENTD_DEFER(libgit2, git_odb_open);
SUBAGENTD_DEFER(libgit2, git_odb_read);
SUBAGENTD_DEFER(libgit2, git_odb_read_header);
SUBAGENTD_DEFER(libgit2, git_odb_write);
SUBAGENTD_DEFER(libgit2, git_oid_fromstrn);
SUBAGENTD_DEFER(libgit2, git_oid_tostr_s);

/// Before any of those.
inline void start_libgit2() { [[maybe_unused]] static const int started = git_libgit2_init(); }

}  // namespace subagentd
