// Calls that use a user's threads and memory.
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory_resource>
#include <thread>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/run/call.hpp>

#include "stencil.hpp"
#include "support/sanitized.hpp"

using namespace api_tests;
using Catch::Matchers::ContainsSubstring;

namespace {

// Each task gets a thread of its own, after `meanwhile` has run on the caller's.
struct fresh_threads {
  int most = 3;
  int dropped = -1;
  std::function<void()> meanwhile = [] {};
  std::vector<int> counts{};

  int concurrency() const { return most; }

  void run(int count, const auto& task) {
    counts.push_back(count);
    meanwhile();
    std::vector<std::jthread> threads;
    for (int i = 0; i < count; ++i)
      if (i != dropped) threads.emplace_back(task, i);
  }
};

struct out_of_room {};

// Not safe for two threads at once, which TSan would see.
struct ledger {
  int refuses = -1;  // Which request.
  int requests = 0;
  bool refused_a_worker = false;
  std::thread::id caller = std::this_thread::get_id();
  std::map<void*, std::size_t> held{};

  void* allocate(std::size_t bytes, std::size_t alignment) {
    if (requests++ == refuses) {
      refused_a_worker = std::this_thread::get_id() != caller;
      throw out_of_room{};
    }
    void* const memory = std::pmr::new_delete_resource()->allocate(bytes, alignment);
    held[memory] = bytes;
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) {
    if (held.at(memory) == bytes) held.erase(memory);
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
};

struct one_answer {
  void* answer;

  void* allocate(std::size_t, std::size_t) const { return answer; }
  void deallocate(void*, std::size_t, std::size_t) const {}
};

// Gives null when it would hold more than its room.
struct tight_memory {
  std::size_t room;
  int requests = 0;

  void* allocate(std::size_t bytes, std::size_t alignment) {
    ++requests;
    if (bytes > room) return nullptr;
    room -= bytes;
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }

  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) {
    room += bytes;
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
};

constexpr std::size_t megabyte = 1 << 20;

// Runs `child` in a process of its own, and gives the status that it ends with, or -1 if it is killed.
int status_of(void (*child)()) {
  std::fflush(nullptr);
  const pid_t process = fork();
  if (process == 0) {
    alarm(60);  // Ends a child that hangs.
    child();
    std::exit(0);
  }
  int status = 0;
  waitpid(process, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

// Ends the process with 1 if a call is wrong, and with 7 after the third that is right.
void call_late() {
  static int calls = 0;
  if (!images(4000, 500).is_right(3)) _exit(1);
  if (++calls == 3) _exit(7);
}

struct calls_as_it_dies {
  ~calls_as_it_dies() {
    if (is_armed) call_late();
  }
  bool is_armed = false;
} dying_global;

// Returns only once two threads have taken a worker slot.
[[maybe_unused]] bool runs_on_two_threads() {
  std::atomic<int> arrived = 0;
  detail::parallel_work meet(
      [](void* context, int) {
        std::atomic<int>& count = *static_cast<std::atomic<int>*>(context);
        for (++count; count < 2;) std::this_thread::yield();
      },
      &arrived);
  return detail::thread_pool::try_run(2, meet.as_task());
}

// A folder that stands for the root of the file system.
class mock_system {
 public:
  mock_system(std::initializer_list<std::pair<const char*, const char*>> files) {
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root_ / name).parent_path());
      std::ofstream(root_ / name) << text;
    }
  }
  mock_system(const mock_system&) = delete;
  mock_system& operator=(const mock_system&) = delete;
  ~mock_system() { std::filesystem::remove_all(root_); }

  const char* root() const { return root_.c_str(); }
  int quota() const { return detail::processor_quota(root()).processors(); }

 private:
  std::filesystem::path root_ = "mock_system_" + std::to_string(getpid());
};

constexpr const char* version_2_mounts =
    "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
    "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

}  // namespace

TEST_CASE("An executor gets as many tasks as it and the call allow") {
  fresh_threads executor;
  CHECK(images(2000, 1000).is_right(2, {.executor = &executor}));
  CHECK(images(2000, 1000).is_right(3, {.threads = 2, .executor = &executor}));
  CHECK(images(2000, 1000).is_right(4, {.threads = 9, .executor = &executor}));
  CHECK(images(2000, 1000).is_right(5, {.threads = 1, .executor = &executor}));
  CHECK(images(20, 100).is_right(6, {.executor = &executor}));
  executor.most = 0;
  CHECK(images(2000, 1000).is_right(7, {.executor = &executor}));
  CHECK(executor.counts == std::vector{3, 2, 3});
}

TEST_CASE("A task that an executor drops is run by the caller") {
  fresh_threads executor{.dropped = GENERATE(0, 2)};
  CHECK(images(2000, 1000).is_right(2, {.executor = &executor}));
}

TEST_CASE("A thread that waits in an executor may make another call") {
  fresh_threads outer, inner;
  outer.meanwhile = [&] { CHECK(images(3000, 700).is_right(5, {.executor = &inner})); };
  CHECK(images(2000, 1000).is_right(2, {.executor = &outer}));
  CHECK(inner.counts.size() == 1);
}

TEST_CASE("An executor's own exception reaches the caller, and the next call works") {
  fresh_threads executor{.meanwhile = [] { throw out_of_room{}; }};
  images both(2000, 1000);
  CHECK_THROWS_AS(both.is_right(2, {.executor = &executor}), out_of_room);
  CHECK(both.is_right(3));
}

TEST_CASE("A worker takes the caller's rounding, and gets its own back") {
  int seen = 0;
  std::fesetround(FE_UPWARD);
  detail::parallel_work work([](void* mode, int) { *static_cast<int*>(mode) = std::fegetround(); }, &seen);
  std::fesetround(FE_TONEAREST);
  work.run(0);
  CHECK(seen == FE_UPWARD);
  CHECK(std::fegetround() == FE_TONEAREST);
}

TEST_CASE("All scratch comes from a user's allocator, and goes back") {
  images both(2000, 1000);
  std::size_t kept = 1;
  bool is_right = false;
  ledger memory;
  std::thread([&] {
    is_right = both.is_right(2, {.threads = 3, .allocator = &memory});
    kept = detail::kept_scratch_bytes();
  }).join();
  CHECK(is_right);
  CHECK(kept == 0);
  CHECK(memory.requests > 3);
  CHECK(memory.held.empty());
}

TEST_CASE("A standard arena serves as an allocator") {
  std::vector<std::byte> bytes(1 << 20);
  std::pmr::monotonic_buffer_resource arena(bytes.data(), bytes.size(), std::pmr::null_memory_resource());
  CHECK(images(2000, 1000).is_right(2, {.threads = 4, .allocator = &arena}));
  CHECK(std::ranges::count(bytes, std::byte{0}) < std::ssize(bytes));
  CHECK_THROWS_AS(images(1 << 20, 2).is_right(2, {.allocator = &arena}), std::bad_alloc);
}

TEST_CASE("Whichever allocation fails, the caller hears of it, nothing leaks, and the next call works") {
  fresh_threads threads;
  const executor_ref executor = GENERATE(true, false) ? &threads : nullptr;
  images both(2000, 300);
  bool refused_a_worker = false;
  for (int request = 0;; ++request) {
    ledger memory{.refuses = request};
    try {
      const bool is_right = both.is_right(request, {3, executor, &memory});
      CHECK(is_right);
      REQUIRE(memory.requests <= request);
      break;
    } catch (out_of_room) {
      refused_a_worker = refused_a_worker || memory.refused_a_worker;
    }
    CHECK(memory.held.empty());
    CHECK(both.is_right(request, {3, executor}));
  }
  CHECK((refused_a_worker || !executor));  // The pool's threads may come too late to allocate.
}

TEST_CASE("An exception on one of the pool's threads reaches the caller, and the pool goes on") {
  if (detail::usable_processors() < 2) SKIP("The pool has no thread of its own.");
  struct meeting {
    std::thread::id caller = std::this_thread::get_id();
    std::atomic<bool> helper_came = false;
  } place;
  const auto throw_on_helper = [](void* context, int) {
    auto& [caller, helper_came] = *static_cast<meeting*>(context);
    if (std::this_thread::get_id() == caller) return helper_came.wait(false);
    helper_came = true;
    helper_came.notify_one();
    throw out_of_room{};
  };
  detail::parallel_work work(throw_on_helper, &place);
  const cpu two{2};
  detail::workspace memory;
  CHECK_THROWS_AS(detail::team(two, memory).try_run(2, work), out_of_room);
  CHECK(images(2000, 1000).is_right(2));
}

TEST_CASE("An allocator that gives no memory, or crooked memory, is found out") {
  alignas(64) char bytes[64];
  one_answer none{nullptr}, crooked{bytes + 16};
  CHECK_THROWS_AS(images(8, 8).is_right(1, {.allocator = &none}), std::bad_alloc);
  CHECK_THROWS_WITH(images(8, 8).is_right(1, {.allocator = &crooked}), ContainsSubstring("not a multiple of 64"));
}

#ifdef __linux__
TEST_CASE("By default a call uses the cores that its thread may run on at the time") {
  int before = 0, after = 0, allowed = 0;
  std::thread([&] {
    const cpu where;
    detail::workspace memory;
    const detail::team helpers(where, memory);
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    allowed = std::min(CPU_COUNT(&cores), detail::processor_quota("").processors());
    before = helpers.workers_for(1000);
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    after = helpers.workers_for(1000);
  }).join();
  CHECK(before == allowed);
  CHECK(after == 1);
}
#endif

TEST_CASE("A container's quota limits the processors that a call uses") {
  const auto [limit, processors] = GENERATE(table<const char*, int>({{"150000 100000\n", 2},
                                                                     {"300000 100000\n", 3},
                                                                     {"1000 100000\n", 1},
                                                                     {"max 100000\n", INT_MAX},
                                                                     {"9000000000000000000 1\n", INT_MAX},
                                                                     {"100000 0\n", INT_MAX},
                                                                     {"100000", INT_MAX},
                                                                     {"", INT_MAX}}));
  const mock_system system{
      {"proc/self/cgroup", "0::/\n"}, {"proc/self/mountinfo", version_2_mounts}, {"sys/fs/cgroup/cpu.max", limit}};
  CHECK(system.quota() == processors);
  std::atomic<int> known_quota = 0;
  CHECK(detail::usable_processors(system.root(), known_quota) == std::min(processors, detail::allowed_processors()));
}

TEST_CASE("The least quota of a group and its ancestors counts") {
  CHECK(mock_system{{"proc/self/cgroup", "0::/pods/pod/app\n"},
                    {"proc/self/mountinfo", version_2_mounts},
                    {"sys/fs/cgroup/pods/cpu.max", "800000 100000\n"},
                    {"sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n"},
                    {"sys/fs/cgroup/pods/pod/cpu.max", "200000 50000\n"},
                    {"sys/fs/cgroup/pods/pod/app/cpu.max", "max 100000\n"}}
            .quota() == 4);
}

TEST_CASE("A quota of version 1 is found wherever its hierarchy is mounted") {
  const auto [group, processors] = GENERATE(table<const char*, int>({{"5:cpuset:/\n4:cpuacct,cpu:/docker/a\n0::/\n", 5},
                                                                     {"4:cpu,cpuacct:/docker/a/job\n", 3},
                                                                     {"4:cpu,cpuacct:/docker/a/free\n", 5},
                                                                     {"4:cpu,cpuacct:/docker/ajob\n", 5},
                                                                     {"5:cpuset:/docker/a\nnonsense\n", INT_MAX}}));
  CHECK(mock_system{{"proc/self/cgroup", group},
                    {"proc/self/mountinfo",
                     "40 30 0:31 /docker/a /groups/set ro - cgroup cgroup rw,cpuset\n"
                     "cut short\n"
                     "41 30 0:32 /docker/a /groups/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n"},
                    {"groups/set/cpu.cfs_quota_us", "100000\n"},
                    {"groups/set/cpu.cfs_period_us", "100000\n"},
                    {"groups/cpu,cpuacct/cpu.cfs_quota_us", "500000\n"},
                    {"groups/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                    {"groups/cpu,cpuacct/free/cpu.cfs_quota_us", "-1\n"},
                    {"groups/cpu,cpuacct/free/cpu.cfs_period_us", "100000\n"},
                    {"groups/cpu,cpuacct/job/cpu.cfs_quota_us", "250000\n"},
                    {"groups/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n"}}
            .quota() == processors);
}

TEST_CASE("A system with no control groups sets no quota") { CHECK(mock_system{}.quota() == INT_MAX); }

TEST_CASE("Scratch takes no more than is asked for, and gives up idle blocks when memory is short") {
  tight_memory heap{400 * megabyte};
  detail::workspace memory(&heap);
  detail::scratch* worker = nullptr;
  memory.find_for_workers(&worker, 1);
  worker->give_back(worker->take(100 * megabyte));
  for (const std::size_t size : {120, 257, 399, 130, 390}) memory.own().give_back(memory.own().take(size * megabyte));
  CHECK(memory.bytes() < 391 * megabyte);
  CHECK_THROWS_AS(memory.own().take(401 * megabyte), std::bad_alloc);
}

TEST_CASE("Workers are given each other's scratch only as far as memory allows") {
  tight_memory heap{400 * megabyte};
  detail::workspace memory(&heap);
  detail::scratch* workers[3];
  memory.find_for_workers(workers, 3);
  workers[1]->give_back(workers[1]->take(150 * megabyte));
  detail::scratch::level(workers, 3);
  CHECK(workers[0]->bytes() == workers[1]->bytes());
  CHECK(workers[2]->bytes() == 0);
}

TEST_CASE("Scratch of many sizes does not pile up, and serves the same requests again") {
  tight_memory heap{400 * megabyte};
  detail::workspace memory(&heap);
  detail::scratch& own = memory.own();
  const auto call = [&] {
    void* const first = own.take(130 << 10);
    void* const second = own.take(140 << 10);
    own.give_back(first);
    own.give_back(own.take(200 << 10));
    own.give_back(second);
  };
  call();
  const int requests = heap.requests;
  call();
  CHECK(heap.requests == requests);

  for (std::size_t size = megabyte; size < 2 * megabyte; size += 1000) own.give_back(own.take(size));
  CHECK(heap.requests <= requests + 8);
  CHECK(memory.bytes() < 3 * megabyte);
}

#if !defined(__PIC__) || defined(__PIE__)
TEST_CASE("A thread's scratch is its own, and is freed when it ends") {
  const auto kept_after = [](int width) {
    std::size_t kept = 0;
    std::thread([&] {
      if (width == 0 || images(width, 100).is_right(1)) kept = detail::kept_scratch_bytes();
    }).join();
    return kept;
  };
  CHECK(images(2000, 100).is_right(1));
  CHECK(kept_after(2000) > 2000);
  CHECK(kept_after(0) == 0);
  CHECK(detail::kept_scratch_bytes() > 2000);
}
#endif

TEST_CASE("A pipeline may be called as the program exits") {
  CHECK(status_of([] {
          static thread_local calls_as_it_dies dying_local{true};
          dying_global.is_armed = dying_local.is_armed;
          std::atexit(call_late);
          if (!images(4000, 500).is_right(2)) _exit(1);
        }) == 7);
}

TEST_CASE("A pipeline may be called as a thread ends") {
  static std::atomic<int> right;
  right = 0;
  static constexpr auto call = [](void*) { right += images(4000, 500).is_right(2) ? 1 : 0; };
  pthread_key_t key;
  std::thread([&] {
    static thread_local const std::unique_ptr<void, decltype(call)> dying_local(&right);
    call(nullptr);
    pthread_key_create(&key, call);  // After pleat's key, so that its destructor runs later.
    pthread_setspecific(key, &right);
  }).join();
  pthread_key_delete(key);
  CHECK(right == 3);
}

// TSan cannot follow threads that start in the child of a fork.
#ifndef IS_SANITIZED
TEST_CASE("The child of a fork has a pool of its own, even if its parent's was at work") {
  if (detail::usable_processors() < 2) SKIP("The pool has no thread of its own.");
  static constexpr auto child = [] {
    if (!runs_on_two_threads() || !images(2000, 1000).is_right(2)) _exit(1);
  };
  REQUIRE(runs_on_two_threads());
  CHECK(status_of(child) == 0);

  std::atomic<int> status = -2;
  const auto wait = [](void* context, int) {
    std::atomic<int>& state = *static_cast<std::atomic<int>*>(context);
    for (state = -3; state == -3;) std::this_thread::yield();
  };
  detail::parallel_work waiting(wait, &status);
  std::thread caller([&] { detail::thread_pool::try_run(1, waiting.as_task()); });
  while (status != -3) std::this_thread::yield();
  status = status_of(child);
  caller.join();
  CHECK(status == 0);
}
#endif
