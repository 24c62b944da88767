// Every rank gets the error, and none waits for ever.
#include <pleat/mpi.hpp>

#include "ranks.hpp"

using namespace pleat;
using ranks::ContainsSubstring, ranks::is_last;

namespace {

template <int Factor> constexpr void shifted(graph& g) {
  axis x{g, "x"};
  input<int, 1> in{g, "in"}, places{g, "places"};
  param<short> by{g, "by"};
  stage<int, 1> out{g, "out"};
  out(x) = Factor * in(x + by) + edge_clamp(in)(edge_clamp(places)(x));
  g.output(out);
}

constexpr void drift(graph& g) {
  axis x{g, "x"};
  input<float, 1> now{g, "now"};
  stage<float, 1> next{g, "next"};
  next(x) = edge_clamp(now)(x + 1);
  g.carry(now, next);
  g.output(next);
}

struct failing_allocator {
  int left;
  void* allocate(std::size_t bytes, std::size_t alignment) {
    if (left-- == 0) throw std::runtime_error("no more memory");
    return ::operator new(bytes, std::align_val_t{alignment});
  }
  static void deallocate(void* memory, std::size_t, std::size_t alignment) {
    ::operator delete(memory, std::align_val_t{alignment});
  }
};

// Calls `work` again and again, and the last rank's allocator fails one allocation later each time.
int failures_before_success(const std::function<void(cpu)>& work) {
  for (int failures = 0;; ++failures) {
    failing_allocator memory{is_last() ? failures : -1};
    try {
      work(cpu{.allocator = &memory});
      return failures;
    } catch (const std::runtime_error& e) {
      CHECK_THAT(e.what(), ContainsSubstring("no more memory"));
    }
  }
}

struct arrays {
  distributed<int, 1> in{MPI_COMM_WORLD, {1000}}, out{MPI_COMM_WORLD, {990}};
  buffer<int, 1> places{4};
  arrays() { ranks::fill(in.local(), 1); }

  bool is_unwritten() const { return ranks::is_part_of(out.local(), buffer<int, 1>{990}); }
};

std::string last_rank_has(const std::string& what) {
  return "rank " + std::to_string(ranks::count() - 1) + " has " + what;
}

}  // namespace

TEST_CASE("ranks that disagree all get one error that says how") {
  if (ranks::count() == 1) return;
  arrays a;
  const mpi all{MPI_COMM_WORLD};
  CHECK_THROWS_WITH(pipeline<shifted<1>>(all, a.in, a.places, is_last() ? 2 : 1, a.out),
                    "pleat: the ranks disagree: rank 0 has param 'by' = 1, but " + last_rank_has("param 'by' = 2"));
  CHECK_THROWS_WITH(pipeline<shifted<1>>(all, a.in, a.places.crop({{0, is_last() ? 3 : 4}}), 1, a.out),
                    ContainsSubstring(last_rank_has("input 'places' over [0, 3)")));
  CHECK_THROWS_WITH(is_last() ? pipeline<shifted<3>>(all, a.in, a.places, 1, a.out)
                              : pipeline<shifted<1>>(all, a.in, a.places, 1, a.out),
                    ContainsSubstring(last_rank_has("a pipeline whose compiled code")));
  CHECK_THROWS_WITH(is_last() ? void(gather(a.in)) : pipeline<shifted<1>>(all, a.in, a.places, 1, a.out),
                    ContainsSubstring(last_rank_has("a gather")));
  CHECK_THROWS_WITH((distributed<int, 1>{MPI_COMM_WORLD, {is_last() ? 5 : 6}}),
                    ContainsSubstring(last_rank_has("a new array over [0, 5)")));

  a.places(2) = is_last() ? 500 : 0;
  CHECK_THROWS_WITH(pipeline<shifted<1>>(all, a.in, a.places, 1, a.out), ContainsSubstring("values in input 'places'"));
  CHECK(a.is_unwritten());

  distributed<float, 1> u{MPI_COMM_WORLD, {100}};
  CHECK_THROWS_WITH(pipeline<drift>(all, steps{is_last() ? 4 : 5}, u, u), ContainsSubstring(last_rank_has("4 steps")));
}

TEST_CASE("an error on one rank is thrown on all, before anything is written") {
  arrays a;
  const mpi all{MPI_COMM_WORLD};
  const std::string origin = is_last() ? "" : " (on rank " + std::to_string(ranks::count() - 1) + ")";
  CHECK_THROWS_WITH(pipeline<shifted<1>>(all, a.in, a.places, is_last() ? 1 << 20 : 1, a.out),
                    "pleat: param 'by' is int16, which cannot hold 1048576" + origin);
  CHECK_THROWS_WITH(pipeline<shifted<1>>(all, a.in, view<int, 1>{is_last() ? nullptr : a.places.data(), {4}}, 1, a.out),
                    ContainsSubstring(ranks::count() == 1 ? "null pointer" : "disagree"));
  CHECK_THROWS_WITH(pipeline<shifted<1>>(mpi{MPI_COMM_WORLD, cpu{is_last() ? -1 : 1}}, a.in, a.places, 1, a.out),
                    ContainsSubstring("is negative"));
  CHECK_THROWS_WITH(pipeline<shifted<1>>(all, a.in, a.places, 11, a.out),
                    ContainsSubstring("[11, 1001) is needed") || ContainsSubstring("[0, 1001) is needed"));
  CHECK_THROWS_WITH(pipeline<shifted<1>>(all, a.in, a.places, 0, a.in), ContainsSubstring("overlaps"));
  CHECK(a.is_unwritten());

  distributed<float, 1> u{MPI_COMM_WORLD, {100}};
  buffer<float, 1> slopes{is_last() ? 99 : 100};
  CHECK_THROWS_WITH((gradient<drift, "now">(all, steps{2}, u, u, slopes)), ContainsSubstring("give both one region"));
  CHECK_THROWS_WITH(pipeline<drift>(mpi{.halo_steps = -1}, steps{2}, u, u), ContainsSubstring("mpi::halo_steps is -1"));
  CHECK_THROWS_WITH(gather(u, ranks::count()), ContainsSubstring("cannot gather to rank"));
}

TEST_CASE("a rank that fails in the middle of a run fails them all") {
  distributed<float, 1> u{MPI_COMM_WORLD, {40000}}, last{MPI_COMM_WORLD, {40000}};
  auto report = [](int done, int) {
    if (is_last() && done > 20) throw std::runtime_error("the disk is full");
  };
  CHECK_THROWS_WITH(pipeline<drift>(mpi{}, steps{.count = 1000, .progress = &report}, u, last),
                    ContainsSubstring("the disk is full"));
}

TEST_CASE("a rank that runs out of memory at any moment fails them all") {
  const int large_enough_for_tiles = 400'000 * ranks::count();
  for (const auto& [points, halo_steps] : {std::pair{40000, 1}, {40000, 3}, {large_enough_for_tiles, 1}}) {
    distributed<float, 1> u{MPI_COMM_WORLD, {points}}, last{MPI_COMM_WORLD, {points}};
    CHECK(failures_before_success(
              [&](cpu own) { pipeline<drift>(mpi{MPI_COMM_WORLD, own, halo_steps}, steps{7}, u, last); }) > 5);
    CHECK(failures_before_success([&](cpu own) {
            gradient<drift, "now">(mpi{MPI_COMM_WORLD, own, halo_steps}, steps{7}, u, u, last);
          }) > 5);
  }
}

TEST_CASE("a pipeline that needs all of a large array on every rank is refused") {
  arrays a;
  distributed<int, 1> anywhere{MPI_COMM_WORLD, {990}};
  const auto call = [&](std::size_t whole_bytes) {
    pipeline<shifted<1>>(mpi{.whole_bytes = whole_bytes}, a.in, anywhere, 1, a.out);
  };
  if (ranks::count() > 1)
    CHECK_THROWS_WITH(
        call(3999),
        ContainsSubstring(
            "to compute any part of stage 'out', a rank would need all of input 'in', which has 4000 bytes"));
  CHECK(a.is_unwritten());
  CHECK_NOTHROW(call(4000));
}

TEST_CASE("blocks that do not make an array are refused") {
  std::vector<int> memory(10);
  const auto wrap_at = [&](int origin) {
    distributed<int, 1>{MPI_COMM_WORLD, view<int, 1>{memory.data(), {10}}.with_origin({origin})};
  };
  CHECK_NOTHROW(wrap_at(10 * ranks::own()));
  CHECK_THROWS_WITH((distributed<int, 2>{MPI_COMM_WORLD, {9, 9}, rank_grid{3, 3}}), ContainsSubstring("has 9 blocks"));
  CHECK_THROWS_WITH((distributed<int, 1>{MPI_COMM_WORLD, {is_last() ? -1 : 1}}), ContainsSubstring("not negative"));
  CHECK_THROWS_WITH((distributed<int, 1>{MPI_COMM_NULL, {1}}), ContainsSubstring("MPI_COMM_NULL"));
  if (ranks::count() == 1) return;
  CHECK_THROWS_WITH(wrap_at(0), ContainsSubstring("overlap"));
  CHECK_THROWS_WITH(wrap_at(11 * ranks::own()), ContainsSubstring("must fill a box"));

  distributed<float, 1> alone{MPI_COMM_SELF, {10}};
  CHECK_THROWS_WITH(pipeline<drift>(mpi{MPI_COMM_WORLD}, steps{1}, alone, alone), ContainsSubstring("other ranks"));
}
