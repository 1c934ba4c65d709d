#pragma once

#include <cstdint>
#include <string>

/// Numbers as people read them, the same on a terminal and in a report.
namespace subagentd {

namespace protocol {
struct Spending;
struct UsageRow;
}  // namespace protocol

/// Such as 850 ms, 4.2 s, 3 min, 5 h or 2 days.
std::string duration_text(std::int64_t milliseconds);
/// Such as 950, 12.3k or 4.5M.
std::string count_text(std::int64_t count);
/// Such as 80 KiB, 12 MiB or 1.5 GiB.
std::string size_text(std::int64_t bytes);
/// Such as "1 run" or "2 runs".
std::string counted(std::int64_t count, std::string_view noun);

std::string dollars_text(double dollars);
/// Such as $1.25, "unknown" or "$1.25 + unknown".
std::string cost_text(const protocol::Spending& spending);
/// The share of the input that came from a provider's cache.
std::string cache_hits_text(const protocol::Spending& spending);
/// Of the runs that have ended.
std::string mean_time_text(const protocol::UsageRow& row);
/// Such as "12 completed, 1 failed".
std::string outcomes_text(const protocol::UsageRow& row);

}  // namespace subagentd
