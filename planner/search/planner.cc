#include "htn/planner.h"

#include "planner/search/search.h"

namespace htn {

Planner::Planner() : search_(std::make_unique<Search>()) {}
Planner::Planner(Planner&&) noexcept = default;
Planner& Planner::operator=(Planner&&) noexcept = default;
Planner::~Planner() = default;

absl::Status Planner::Load(const std::shared_ptr<const Program>& program, const World& world) {
  return search_->Load(program, world);
}

const Result& Planner::Plan(const Agent& agent, const Options& options) {
  Search& search = *search_;
  search.Start(agent, options);
  search.Advance(Search::kNoLimit);
  return search.result();
}

void Planner::Start(const Agent& agent, const Options& options) { search_->Start(agent, options); }
bool Planner::Advance(std::int64_t steps) { return search_->Advance(steps); }
void Planner::Stop() { search_->Stop(); }
const Result& Planner::result() const { return search_->result(); }

std::int64_t Planner::bytes() const { return search_->bytes(); }

}  // namespace htn
