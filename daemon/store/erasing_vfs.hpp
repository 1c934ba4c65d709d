#pragma once

namespace subagentd::sqlite {

/// The name of SQLite's own file layer, with one change: a page of rows reaches the database file with its unused
/// middle zeroed.
///
/// `secure_delete` zeroes a row where it is, but not where it was before SQLite moved it to another page. VACUUM would,
/// by rewriting the whole store while every turn waits, and not on a full disk. Pages of an index are left alone, since
/// their first byte does not tell them from other pages for certain.
const char* erasing_vfs();

}  // namespace subagentd::sqlite
