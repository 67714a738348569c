// The HDDL readers and the verifier. An input is a domain, a problem and a plan, separated by form
// feeds. An empty domain or problem stands for the example's, so that the later parts are reached.
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "planner/hddl/problem_reader.h"
#include "planner/verify/verifier.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/target.h"
#include "wire/domain_files.h"

namespace htn::fuzz {
namespace {

constexpr char kCourierPlan[] = R"(==>
1 drive red-van depot mill
2 load flour red-van mill
3 drive red-van mill inn
4 unload flour red-van inn
5 drive red-van inn depot
root 0
0 deliver flour inn -> by-van 6 2 8 4 10
6 go red-van mill -> one-road-on 1 7
7 go red-van mill -> already-there
8 go red-van inn -> one-road-on 3 9
9 go red-van inn -> already-there
10 go red-van depot -> one-road-on 5 11
11 go red-van depot -> already-there
<==
)";

// What the example has no use for.
constexpr char kRarities[] = R"((define (domain d) (:types a b - c) (:constants k - a)
(:predicates (p ?x - c) (q ?x - a ?y - b)) (:task t :parameters (?x - c))
(:method m :parameters (?x - c ?y - b) :task (t ?x) :subtasks (and (s (o k)) (u (o ?y))) :ordering (and (< s u))
  :precondition (imply (p ?x) (exists (?z - a) (or (q ?z ?y) (= ?z k)))) :constraints (and (sortof ?x - a) (not (= ?x ?y))))
(:action o :parameters (?x - c) :precondition (forall (?y - b) (not (q k ?y)))
  :effect (and (p ?x) (forall (?z - a) (when (p ?z) (not (p ?z)))))))
)"
                             "\f"
                             R"((define (problem e) (:domain d) (:objects i - a j - b)
(:htn :parameters (?v - c) :ordered-tasks (t ?v) :constraints (not (= ?v k))) (:init (p i)) (:goal (or (p j) (p k))))
)"
                             "\f==>\n1 o k\n2 o j\nroot 0\n0 t i -> m 1 2\n<==\n";

const std::string& CourierDomain() {
  static const std::string text = wire::ReadFile("examples/domains/courier.hddl").value();
  return text;
}

const std::string& CourierProblem() {
  static const std::string text = wire::ReadFile("examples/domains/courier.problem.hddl").value();
  return text;
}

std::shared_ptr<const Program> LoadHddl(const std::string& text) {
  const SourceFile file{"a.hddl", text};
  return Load({&file, 1});
}

}  // namespace

std::vector<Seed> Seeds() {
  return {{absl::StrCat(CourierDomain(), "\f\f", kCourierPlan)},
          {absl::StrCat("\f", CourierProblem(), "\f", kCourierPlan)},
          {absl::StrCat("\f\f", kCourierPlan)},
          {kRarities}};
}

bool Run(std::string_view input) {
  static const auto courier = LoadHddl(CourierDomain());
  std::vector<std::string> parts = absl::StrSplit(std::string(input), absl::MaxSplits('\f', 2));
  parts.resize(3);
  const auto program = parts[0].empty() ? courier : LoadHddl(parts[0]);
  if (program == nullptr) return false;
  const Domain& domain = DomainOf(*program);
  const absl::StatusOr<Problem> problem =
      ReadHddlProblem(domain, parts[1].empty() ? CourierProblem() : parts[1], "p.hddl");
  if (!problem.ok()) return false;
  Solve(program, *problem, std::hash<std::string_view>()(input));
  const auto flaw = VerifyPlan(domain, *problem, parts[2]);
  return flaw.ok() && !flaw->has_value();
}

}  // namespace htn::fuzz
