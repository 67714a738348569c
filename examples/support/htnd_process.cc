#include "examples/support/htnd_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace htn::examples {

absl::StatusOr<std::unique_ptr<HtndProcess>> HtndProcess::Start(
    const std::filesystem::path& program, const std::string& listen) {
  absl::Status failure = absl::UnavailableError("cannot start " + program.string());
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return failure;

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent && dup2(ends[1], STDOUT_FILENO) >= 0) {
      execl(program.c_str(), "htnd", "--listen", listen.c_str(), "--metrics", "", "--http", "",
            "--store", ":memory:", "--log-level", "error", nullptr);
    }
    _exit(127);
  }
  close(ends[1]);

  std::array<char, 64> address{};
  std::FILE* output = fdopen(ends[0], "r");
  const bool ready = std::fscanf(output, "htnd ready grpc=%63s", address.data()) == 1;
  std::fclose(output);
  if (child < 0) return failure;
  std::unique_ptr<HtndProcess> process(new HtndProcess(child));
  if (!ready) return failure;
  process->address_ = address.data();
  return process;
}

absl::StatusOr<std::unique_ptr<HtndProcess>> HtndProcess::StartSibling() {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return absl::UnavailableError("cannot find this program's folder: " + error.message());
  return Start(self.parent_path() / "htnd");
}

HtndProcess::~HtndProcess() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

}  // namespace htn::examples
