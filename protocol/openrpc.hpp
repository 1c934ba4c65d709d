#pragma once

#include "protocol/json/writer.hpp"

namespace subagentd::protocol {

/// The OpenRPC description of the native protocol, made from the types that the daemon itself reads and writes.
/// openrpc.json is a copy for those who have no daemon at hand; `scripts/update-openrpc` renews it.
RawJson openrpc_document();

}  // namespace subagentd::protocol
