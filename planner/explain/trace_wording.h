// One traced attempt, in the words of the domain's author.
#pragma once

#include <string>

#include "htn/answer.h"
#include "htn/domain.h"
#include "htn/problem.h"
#include "planner/explain/trace.h"

namespace htn {

// The fields of an `Attempt`. Each text is cut to a bounded length.
class TraceWording {
 public:
  TraceWording(const Domain& domain, const Objects& objects) : domain_(domain), objects_(objects) {}

  Attempt::Subject Subject(const Trace::Record& record) const;
  std::string Text(const Trace::Record& record) const;
  std::string Reason(const Trace::Record& record) const;
  std::string Place(const Trace::Record& record) const;

 private:
  std::string GoalReason(Words words) const;
  std::string NoBindingReason(const Event& rejection) const;

  const Domain& domain_;
  const Objects& objects_;
};

// Source text on one line, cut to a bounded length.
std::string Excerpt(std::string_view text);

}  // namespace htn
