// A domain's task network as data.
#pragma once

#include "htn/domain.h"

namespace htn::v1 {
class DescribeDomainReply;
}  // namespace htn::v1

namespace htn::server {

// Sets every field of an empty reply but `version`.
void Outline(const Domain& domain, v1::DescribeDomainReply& reply);

}  // namespace htn::server
