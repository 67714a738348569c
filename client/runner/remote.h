// A runner's link to htnd.
#pragma once

#include <memory>

#include "client/client.h"
#include "client/runner/runner.h"

namespace htn::client {

// Plans over one `PlanStream` call, from a thread of its own, and opens another whenever that is
// lost or takes longer to answer than the client's timeout. The runner follows the server's current
// version of its domain, and registers its own only if the server has none.
std::shared_ptr<PlannerLink> RemotePlanner(const Client& client, const SearchOptions& options = {});

}  // namespace htn::client
