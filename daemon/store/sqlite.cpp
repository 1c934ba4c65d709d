#include "store/sqlite.hpp"

#include <sqlite3.h>

#include "store/erasing_vfs.hpp"

namespace subagentd::sqlite {
namespace {

void check(int code, sqlite3* connection) {
  if (code != SQLITE_OK) throw Failure(sqlite3_errmsg(connection));
}

}  // namespace

void Rows::bind(int index, std::int64_t value) { sqlite3_bind_int64(statement_.get(), index, value); }

void Rows::bind(int index, Real value) { sqlite3_bind_double(statement_.get(), index, value.number); }

void Rows::bind(int index, std::string_view value) {
  // A null pointer would bind NULL.
  sqlite3_bind_text64(statement_.get(), index, value.empty() ? "" : value.data(), value.size(), SQLITE_STATIC,
                      SQLITE_UTF8);
}

void Rows::bind(int index, Bytes value) {
  sqlite3_bind_blob64(statement_.get(), index, value.data.empty() ? "" : value.data.data(), value.data.size(),
                      SQLITE_STATIC);
}

bool Rows::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }

bool Rows::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) check(code, sqlite3_db_handle(statement_.get()));
  return code == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

double Rows::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Rows::Reset::operator()(sqlite3_stmt* statement) const {
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

Database::Database(const std::string& path) {
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, erasing_vfs());
  connection_.reset(connection);
  check(code, connection);
  sqlite3_busy_timeout(connection, static_cast<int>(busy_patience.count()));
}

void Database::execute_script(const char* sql) {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr), connection_.get());
}

sqlite3_stmt* Database::prepare(const char* sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr),
          connection_.get());
    statement.reset(prepared);
  }
  return statement.get();
}

// SQLite may have rolled back by itself, and then this fails harmlessly.
void Database::roll_back() { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

}  // namespace subagentd::sqlite
