// Pipelines in plug-ins that come and go.
#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

extern "C" bool shift_1();
extern "C" bool shift_2();

namespace {

class plugin {
 public:
  explicit plugin(const std::string& path, int scope = RTLD_LOCAL) : handle_(dlopen(path.c_str(), RTLD_NOW | scope)) {
    if (handle_ == nullptr) FAIL(dlerror());
  }
  plugin(const plugin&) = delete;
  plugin& operator=(const plugin&) = delete;
  ~plugin() { dlclose(handle_); }

  template <class Function = bool()> Function* find(const char* name) const {
    void* const found = dlsym(handle_, name);
    if (found == nullptr) FAIL(dlerror());
    return reinterpret_cast<Function*>(found);
  }

 private:
  void* handle_;
};

bool is_loaded(const char* path) { return dlopen(path, RTLD_NOW | RTLD_NOLOAD) != nullptr; }

long heap_bytes() { return static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd); }

}  // namespace

TEST_CASE("Two files of one program each run their own pipeline of one name") {
  CHECK(shift_1());
  CHECK(shift_2());
}

TEST_CASE("Two plug-ins each run their own pipeline of one name") {
  const int scope = GENERATE(RTLD_LOCAL, RTLD_GLOBAL);
  const plugin second(SHIFT_2, scope), first(SHIFT_1, scope);
  CHECK(second.find("shift_2")());
  CHECK(first.find("shift_1")());
}

TEST_CASE("A plug-in outlives another that was loaded before it") {
  const int scope = GENERATE(RTLD_LOCAL, RTLD_GLOBAL);
  auto first = std::make_unique<plugin>(SHIFT_1, scope);
  const plugin second(SHIFT_2, scope);
  CHECK(first->find("shift_1")());
  CHECK(second.find("shift_2")());
  first.reset();
  CHECK(second.find("shift_2")());
}

TEST_CASE("A plug-in that is rebuilt and reloaded runs its new pipeline") {
  const std::filesystem::path path = std::filesystem::absolute("rebuilt_" + std::to_string(getpid()) + ".so");
  for (const auto& [build, entry] : {std::pair{SHIFT_1, "shift_1"}, std::pair{SHIFT_2, "shift_2"}}) {
    std::filesystem::copy_file(build, path);
    const plugin loaded(path);
    std::filesystem::remove(path);
    CHECK(loaded.find(entry)());
  }
}

TEST_CASE("A thread ends after the plug-in that it called is unloaded") {
  auto loaded = std::make_unique<plugin>(SHIFT_1);
  std::atomic<bool> has_called = false, may_end = false;
  bool is_right = false;
  std::thread worker([&, call = loaded->find("shift_1")] {
    is_right = call();
    has_called = true;
    has_called.notify_one();
    may_end.wait(false);
  });
  has_called.wait(false);
  loaded.reset();
  CHECK(!is_loaded(SHIFT_1));
  may_end = true;
  may_end.notify_one();
  worker.join();
  CHECK(is_right);
}

TEST_CASE("A plug-in may call a pipeline as it is unloaded") {
  bool is_right = false;
  {
    const plugin loaded(SHIFT_1);
    CHECK(loaded.find("shift_1")());
    loaded.find<void(bool*)>("call_when_unloaded")(&is_right);
  }
  CHECK(is_right);
}

TEST_CASE("A plug-in leaves neither scratch nor threads behind") {
  const auto load_and_call = [] { CHECK(plugin(SHIFT_1).find("shift_1")()); };
  const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  for (int load = 0; load < 20; ++load) load_and_call();  // Fills the caches of malloc and the loader.
  const long bytes_before = heap_bytes();
  const long threads_before = threads();
  for (int load = 0; load < 20; ++load) load_and_call();
  CHECK(!is_loaded(SHIFT_1));
  CHECK(heap_bytes() - bytes_before < 20 * 512);
  // The last load's threads may be listed for a moment after they have been joined.
  CHECK(threads() < threads_before + std::thread::hardware_concurrency());
}
