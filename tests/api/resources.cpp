// Calls that use a user's threads and memory.
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <functional>
#include <map>
#include <memory_resource>
#include <thread>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "stencil.hpp"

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
    kept = detail::workspace::of_this_thread().bytes();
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
  if (detail::thread_pool::cores() < 2) SKIP("The pool has no thread of its own.");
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
  CHECK_THROWS_AS(detail::team(two, detail::workspace::of_this_thread()).try_run(2, work), out_of_room);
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
    const detail::team helpers(where, detail::workspace::of_this_thread());
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    allowed = CPU_COUNT(&cores), before = helpers.seats_for(1000);
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    after = helpers.seats_for(1000);
  }).join();
  CHECK(before == allowed);
  CHECK(after == 1);
}
#endif
