#include "server/watch/watcher.h"

#include <filesystem>
#include <fstream>
#include <thread>

#include "gmock/gmock.h"
#include "server/watch/root_file.h"
#include "tests/server/core/scratch_folder.h"

namespace htn::server {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string Guard(const std::string& action, const std::string& imports = "") {
  return "domain: guard\nimport: [" + imports + "]\nactions: {" + action + ": {}}\n";
}

class WatcherTest : public testing::Test {
 protected:
  WatcherTest() { EXPECT_TRUE(registry.Start({.location = kMemoryStore}).ok()); }

  // As editors do: to a hidden file, which then takes the place of the old one.
  void Save(const std::string& name, const std::string& text) const {
    fs::create_directories(fs::path(folder / name).parent_path());
    std::ofstream(folder / ".saving.htn.yaml") << text;
    fs::rename(folder / ".saving.htn.yaml", folder / name);
  }
  void Start() { ASSERT_TRUE(watcher.Start(folder.path()).ok()); }

  std::string Actions(const std::string& name = "guard") const {
    const auto found = registry.Find(name, "");
    std::string actions;
    if (!found.ok()) return actions;
    for (const Action& action : found->version->domain().actions) actions += action.name;
    return actions;
  }

  std::string Errors() const {
    std::string errors;
    for (WatchedFile& file : watcher.files()) {
      std::erase_if(file.diagnostics, [](const Diagnostic& diagnostic) {
        return diagnostic.severity != Diagnostic::Severity::kError;
      });
      errors += FormatDiagnostics(file.diagnostics);
    }
    return errors;
  }

  template <typename Condition>
  static bool Eventually(Condition condition) {
    for (int attempt = 0; attempt < 6000 && !condition(); ++attempt) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
  }
  bool Serves(const std::string& actions) const {
    return Eventually([&] { return Actions() == actions && Errors().empty(); });
  }
  std::string NextErrors() const {
    Eventually([&] { return !Errors().empty(); });
    return Errors();
  }

  ScratchFolder folder;
  Registry registry{{.domains = 2}};
  Watcher watcher{registry};
};

TEST_F(WatcherTest, KeepsTheLastGoodSave) {
  Save("npc/guard.htn.yaml", Guard("a"));
  Start();
  EXPECT_EQ(Actions(), "a");
  const std::string good = watcher.files().at(0).version;

  Save("npc/guard.htn.yaml", Guard("b(Nothing x)"));
  EXPECT_THAT(NextErrors(), HasSubstr(folder / "npc/guard.htn.yaml:3:13: error: "));
  EXPECT_EQ(Actions(), "a");
  EXPECT_EQ(watcher.files().at(0).version, good);

  std::ofstream(folder / "npc/guard.htn.yaml") << Guard("c");
  EXPECT_TRUE(Serves("c"));
  Save("npc/guard.htn.yaml", "actions: {d: {}}");
  EXPECT_THAT(NextErrors(), HasSubstr("the domain has no name"));

  fs::remove_all(folder / "npc");
  EXPECT_TRUE(Eventually([&] { return watcher.files().empty(); }));
  EXPECT_EQ(Actions(), "c");
}

TEST_F(WatcherTest, FollowsImportsOutsideTheFolderAndMissingOnes) {
  Save("npc/guard.htn.yaml", Guard("a", "../lib/moves.yaml"));
  ASSERT_TRUE(watcher.Start(folder / "npc").ok());
  EXPECT_THAT(Errors(), HasSubstr("cannot import '../lib/moves.yaml'"));
  Save("lib/moves.yaml", "actions: {b: {}}");
  EXPECT_TRUE(Serves("ba"));
  Save("lib/moves.yaml", "actions: {c: {}}");
  EXPECT_TRUE(Serves("ca"));
}

TEST_F(WatcherTest, PassesOverWhatIsNoDomain) {
  Save("moves.htn.yaml", "actions: {b: {}}");
  Save("guard.test.yaml", "domain: guard.htn.yaml");
  Save("p.hddl", "; (define (domain d))\n( DEFINE\r\n (problem p) (:domain d))");
  for (const char* name : {".git/g.htn.yaml", "g.htn.yaml~", "#g.htn.yaml#", "\xff.htn.yaml"}) {
    Save(name, Guard("a"));
  }
  fs::create_directory(folder / "folder.htn.yaml");
  fs::create_symlink("nowhere", folder / "link.htn.yaml");
  Start();
  EXPECT_EQ(watcher.files().size(), 0);
  Save("new/guard.htn.json", R"({"domain": "guard", "import": ["../moves.htn.yaml"]})");
  EXPECT_TRUE(Serves("b"));
}

TEST_F(WatcherTest, ReportsAMisspeltNameLine) {
  Save("guard.htn.yaml", "domian: guard");
  Start();
  EXPECT_THAT(Errors(), HasSubstr("did you mean 'domain'"));
}

TEST_F(WatcherTest, LetsOneFileAtATimeHaveAName) {
  Save("guard.htn.yaml", Guard("a"));
  Start();
  Save("copy of guard.htn.yaml", Guard("b"));
  EXPECT_THAT(NextErrors(), HasSubstr("'guard' already comes from " + folder / "guard.htn.yaml"));
  EXPECT_EQ(Actions(), "a");
  fs::remove(folder / "guard.htn.yaml");
  EXPECT_TRUE(Serves("b"));
}

TEST_F(WatcherTest, RegistersNeitherOfTwoNewFilesUntilOneGoes) {
  Save("backup/guard.htn.yaml", Guard("a"));
  Save("guard.htn.yaml", Guard("b"));
  Start();
  EXPECT_THAT(Errors(), HasSubstr("'guard' is in " + folder / "guard.htn.yaml too"));
  EXPECT_EQ(Actions(), "");
  fs::remove_all(folder / "backup");
  EXPECT_TRUE(Serves("b"));
}

TEST_F(WatcherTest, TellsTheNameInAFileWithErrors) {
  for (const auto& [file, text] : std::vector<std::pair<std::string, std::string>>{
           {"a.htn.yaml", "# The domain: old\r\ndomain: 'guard'  # Of the gate.\r\ntasks: ["},
           {"a.htn.json", R"({"import": ["domain.json"], "domain": "guard", )"},
           {"a.hddl", "; (domain old)\n(define (domain guard) (:task"}}) {
    Save(file, text);
    EXPECT_EQ(RootFile(folder / file).Load().name, "guard") << text;
  }
}

TEST_F(WatcherTest, TriesARefusedSaveAgain) {
  Save("a.htn.yaml", "domain: a");
  Save("b.htn.yaml", "domain: b");
  Save("guard.htn.yaml", Guard("a"));
  Start();
  EXPECT_THAT(Errors(), HasSubstr("--max-domains"));
  ASSERT_TRUE(registry.Delete("a").ok());
  EXPECT_TRUE(Serves("a"));
}

TEST_F(WatcherTest, RefusesAFolderThatIsNotThere) {
  EXPECT_THAT(watcher.Start(folder / "none").ToString(), HasSubstr("--watch: cannot read"));
}

TEST_F(WatcherTest, WaitsUntilAFileStopsChanging) {
  Save("guard.htn.yaml", Guard("a"));
  RootFile file(folder / "guard.htn.yaml");
  file.Load();
  EXPECT_FALSE(file.HasSettledChange());
  fs::remove(folder / "guard.htn.yaml");
  EXPECT_FALSE(file.HasSettledChange());
  Save("guard.htn.yaml", "domain: guard\n");
  EXPECT_FALSE(file.HasSettledChange());
  std::ofstream(folder / "guard.htn.yaml", std::ios::app) << "actions: {b: {}}\n";
  EXPECT_FALSE(file.HasSettledChange());
  EXPECT_TRUE(file.HasSettledChange());
  EXPECT_EQ(file.Load().domain->actions.at(0).name, "b");
}

}  // namespace
}  // namespace htn::server
