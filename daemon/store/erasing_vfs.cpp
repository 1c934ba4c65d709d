#include "store/erasing_vfs.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <span>
#include <vector>

// The layout of a page is part of SQLite's stable file format: https://sqlite.org/fileformat2.html#b_tree_pages
namespace subagentd::sqlite {
namespace {

using Page = std::span<const unsigned char>;

/// Any other page that began with this byte would begin with the number of a page past 800 GiB.
constexpr unsigned char table_leaf = 0x0D;
constexpr std::size_t header_bytes = 8;
constexpr std::size_t cell_count_at = 3;
constexpr std::size_t content_start_at = 5;
constexpr std::size_t smallest_page = 512;

sqlite3_vfs* system_vfs = nullptr;
const sqlite3_io_methods* system_methods = nullptr;

std::size_t two_bytes(Page page, std::size_t at) { return (std::size_t{page[at]} << 8U) | page[at + 1]; }

/// SQLite writes a database file a whole page at a time.
int write_page(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  const Page page(static_cast<const unsigned char*>(data), static_cast<std::size_t>(size));
  if (page.size() < smallest_page || page[0] != table_leaf) return system_methods->xWrite(file, data, size, offset);
  const auto unused_from = header_bytes + (2 * two_bytes(page, cell_count_at));
  const auto unused_to = std::min(two_bytes(page, content_start_at), page.size());
  std::vector<unsigned char> clean(page.begin(), page.end());
  if (unused_from < unused_to) std::fill(clean.data() + unused_from, clean.data() + unused_to, 0);
  return system_methods->xWrite(file, clean.data(), size, offset);
}

int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  const int code = system_vfs->xOpen(system_vfs, name, file, flags, granted);
  if (code != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return code;
  static const auto methods = [file] {
    system_methods = file->pMethods;
    auto ours = *system_methods;
    ours.xWrite = write_page;
    return ours;
  }();
  file->pMethods = &methods;
  return code;
}

}  // namespace

const char* erasing_vfs() {
  static const char* const name = [] {
    system_vfs = sqlite3_vfs_find(nullptr);
    static auto ours = *system_vfs;
    ours.zName = "erasing";
    ours.xOpen = open_file;
    sqlite3_vfs_register(&ours, 0);
    return ours.zName;
  }();
  return name;
}

}  // namespace subagentd::sqlite
