#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

/// SQLite with owners. Failures are thrown as sqlite::Failure, so that a transaction reads as its statements;
/// whoever runs a job on the database catches them once.
namespace subagentd::sqlite {

/// How long to wait for another process.
inline constexpr std::chrono::milliseconds busy_patience{15'000};

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Bound as a BLOB.
struct Bytes {
  std::string_view data;
};

struct Real {
  double number;
};

/// One run of a prepared statement. Text that is bound must outlive it.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement) : statement_(statement) {}

  void bind(int index, std::int64_t value);
  void bind(int index, Real value);
  void bind(int index, std::string_view value);
  void bind(int index, Bytes value);
  template <class T>
  void bind(int index, const std::optional<T>& value) {
    if (value) bind(index, *value);
  }

  bool next();
  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string_view text(int column) const;

 private:
  struct Reset {
    void operator()(sqlite3_stmt* statement) const;
  };
  std::unique_ptr<sqlite3_stmt, Reset> statement_;
};

/// For one thread at a time.
class Database {
 public:
  explicit Database(const std::string& path);

  /// `sql` is a literal: it is prepared once, and found again by its address.
  Rows query(const char* sql, const auto&... values) {
    Rows rows(prepare(sql));
    [[maybe_unused]] int index = 0;
    (rows.bind(++index, values), ...);
    return rows;
  }
  void execute(const char* sql, const auto&... values) { query(sql, values...).next(); }
  void execute_script(const char* sql);

  void transaction(auto&& work) {
    execute("BEGIN IMMEDIATE");
    try {
      work();
      execute("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  sqlite3_stmt* prepare(const char* sql);
  void roll_back();

  std::unique_ptr<sqlite3, Close> connection_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace subagentd::sqlite
