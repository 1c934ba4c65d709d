#pragma once

#include <thread>

namespace subagentd {

/// Loading libcurl and starting TLS take some ten milliseconds. This has them done by the time of the first request.
std::jthread load_libcurl_ahead();

}  // namespace subagentd
