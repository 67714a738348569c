// The debugger's page, which assets.cmake compiles in from the folder web.
#pragma once

#include <span>

#include "server/http/asset.h"

namespace htn::server {

std::span<const Asset> DebuggerAssets();

}  // namespace htn::server
