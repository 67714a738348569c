// htn init: a starter domain and its test file.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "client/cli/commands.h"
#include "htn/load.h"

namespace htn::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultName = "guard";

constexpr const char* kDomain =
    R"(# A guard fights the weakest enemy that it sees, runs from danger, and otherwise patrols.
domain: $0
types:
  Enemy: object                 # each request lists its enemies
state:                          # one agent's variables
  health: int = 100
  ammo: int = 6
  clips: int = 1
  sees[Enemy]: bool
world:                          # what all agents share
  hp[Enemy]: int = 100
actions:                        # what the game can carry out
  patrol: {}
  flee: {}
  reload:
    when: clips > 0
    effect: clips -= 1, ammo = 6
    expect: health -= 20        # it expects to be hit meanwhile; the game says whether it was
  fire(Enemy e):
    when: ammo > 0
    effect: ammo -= 1, hp[e] -= 10
tasks:                          # each task's methods are tried in order
  behave:
    - method: retreat
      when: health < 30
      interrupts: true          # takes over even if the guard's own plan led to the danger
      do: flee
    - method: fight
      with: Enemy e
      when: sees[e]
      score: -hp[e]
      do: load_weapon, fire(e)
    - method: run_away
      when: any(sees[e] for e in Enemy)
      do: flee
    - method: keep_watch
      do: patrol
  load_weapon:
    - method: already_loaded
      when: ammo > 0
    - method: new_clip
      do: reload
)";

constexpr const char* kTests = R"(domain: $0.htn.yaml
cases:
  - name: with nobody in sight it patrols
    plan: behave
    expect: [patrol]
  - name: it fires at the weakest enemy
    plan: behave
    objects: {Enemy: [orc, troll]}
    state:
      sees: {orc: true, troll: true}
      hp: {troll: 30}
    expect: [fire(troll)]
  - name: it reloads first
    plan: behave
    objects: {Enemy: [orc]}
    state: {ammo: 0, sees: {orc: true}}
    expect: [reload, fire(orc)]
  - name: with nothing to fire it flees
    plan: behave
    objects: {Enemy: [orc]}
    state: {ammo: 0, clips: 0, sees: {orc: true}}
    expect: [flee]
  - name: badly hurt, it retreats
    plan: behave
    state: {health: 20}
    expect: [flee]
  - name: it leaves its patrol to fight     # a story, which htn play shows tick by tick
    objects: {Enemy: [orc]}
    agents:
      sentry: {plan: behave, repeat: true, state: {ammo: 1}}
    takes: {patrol: forever, fire: 1, reload: 2}    # in seconds
    story:
      - wait: 1
      - doing: {sentry: [patrol]}
      - set: {sentry: {sees: {orc: true}}}
      - wait: 2
      - began: {sentry: [patrol, fire(orc), reload]}
      - values: {world: {hp: {orc: 90}}}
  - name: a wound cuts the fight short
    objects: {Enemy: [orc]}
    agents:
      sentry: {plan: behave, state: {health: 40, ammo: 0, sees: [orc]}}
    takes: {reload: 2, flee: forever}
    story:
      - wait: 1
      - set: {sentry: {health: 20}}
      - wait: 2
      - began: {sentry: [reload, flee]}
)";

// Such a name needs no quotes in the files.
bool IsPlainName(const std::string& name) {
  return !name.empty() && name.front() != '-' && std::all_of(name.begin(), name.end(), [](char c) {
    return absl::ascii_isalnum(c) || !absl::ascii_isascii(c) || c == '_' || c == '-';
  });
}

// Fails if anything exists at `path`, and leaves no part of a file behind.
absl::Status CreateFile(const std::string& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr) return absl::ErrnoToStatus(errno, absl::StrCat("cannot create ", path));
  const bool written = std::fputs(text.c_str(), file) >= 0;
  if (std::fclose(file) == 0 && written) return absl::OkStatus();
  absl::Status status = absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", path));
  std::remove(path.c_str());
  return status;
}

}  // namespace

ExitStatus RunInit(const Arguments& arguments) {
  fs::path stem = std::string(absl::StripSuffix(arguments.domain, ".htn.yaml"));
  std::error_code ignored;  // Creating the files reports what is wrong with their folder.
  if (!stem.has_filename() || fs::is_directory(stem, ignored)) stem /= kDefaultName;
  const std::string name = stem.filename().string();
  const std::vector<SourceFile> domain = {
      {stem.string() + ".htn.yaml", absl::Substitute(kDomain, name)}};
  if (!IsPlainName(name) || LoadDomain(domain).domain == nullptr) {
    return Fail(absl::InvalidArgumentError(
        absl::StrCat("'", name, "' cannot name a domain; use letters, digits and '_'")));
  }

  fs::create_directories(stem.parent_path(), ignored);
  const std::string& domain_path = domain.front().path;
  const std::string test_path = stem.string() + ".test.yaml";
  if (absl::Status status = CreateFile(domain_path, domain.front().text); !status.ok()) {
    return Fail(status);
  }
  if (absl::Status status = CreateFile(test_path, absl::Substitute(kTests, name)); !status.ok()) {
    std::remove(domain_path.c_str());
    return Fail(status);
  }
  std::cout << domain_path << '\n' << test_path << '\n';
  return ExitStatus::kSuccess;
}

}  // namespace htn::cli
