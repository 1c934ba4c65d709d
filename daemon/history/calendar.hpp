#pragma once

#include <cstdint>
#include <string>

/// Times, which are milliseconds since 1970, in the daemon's time zone.
namespace subagentd::history {

/// Of the days that a request may name.
inline constexpr std::int64_t max_days = 36'500;

/// YYYY-MM-DD.
std::string day_of(std::int64_t time_ms);
/// With the time of day and the zone.
std::string moment_text(std::int64_t time_ms);
/// The midnight that began the day so many days before today.
std::int64_t start_of_day(std::int64_t days_ago);

}  // namespace subagentd::history
