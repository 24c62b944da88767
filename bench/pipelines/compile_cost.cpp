// Prints the time and the peak memory that it takes to compile one file of each workload named. A name that
// ends in _auto is compiled without its directives.
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <cstdio>
#include <string>

extern char** environ;

int main(int argc, char** argv) {
  std::printf("%-28s %8s %12s %9s\n", "workload", "seconds", "CPU seconds", "peak MB");
  for (int i = 1; i < argc; ++i) {
    std::string compiler = BENCH_COMPILER, flags = BENCH_FLAGS;
    std::string name = argv[i], define = name.ends_with("_auto") ? "-DBENCH_AUTOMATIC" : "-UBENCH_AUTOMATIC";
    if (name.ends_with("_auto")) name.resize(name.rfind('_'));
    std::string source = BENCH_SOURCE_DIR "/" + name + "/" BENCH_SOURCE;
    char* const command[] = {compiler.data(), flags.data(), define.data(), source.data(), nullptr};

    const auto start = std::chrono::steady_clock::now();
    pid_t child = 0;
    int status = 0;
    rusage usage{};  // Covers the processes that the compiler's driver starts, too.
    if (posix_spawn(&child, command[0], nullptr, nullptr, command, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0) {
      std::fprintf(stderr, "%s failed to compile %s\n", compiler.c_str(), source.c_str());
      return 1;
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const auto seconds = [](timeval t) { return t.tv_sec + 1e-6 * t.tv_usec; };
    std::printf("%-28s %8.2f %12.2f %9.0f\n", argv[i], elapsed.count(),
                seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * 1024e-6);
    std::fflush(stdout);
  }
}
