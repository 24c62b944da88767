// What ranks send, and when. MPI's profiling interface counts it.
#include <pleat/pleat.hpp>

#include "ranks.hpp"
#include "spread.hpp"
#include "support/interpreted_steps.hpp"

using namespace pleat;
using detail::element, detail::int64, detail::region;
using support::array, support::arrays, support::box_of, support::filled;

namespace {

struct {
  int64 bytes = 0;
  int64 messages = 0;
  std::function<void()> on_wait;  // If there is one, no message arrives before it is waited for.
} seen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Isend(const void* from, int count, MPI_Datatype type, int to, int tag, MPI_Comm among,
                         MPI_Request* request) {
  seen.bytes += to == ranks::own() ? 0 : count;
  seen.messages += to == ranks::own() ? 0 : 1;
  return PMPI_Isend(from, count, type, to, tag, among, request);
}

extern "C" int MPI_Testall(int count, MPI_Request* requests, int* are_done, MPI_Status* statuses) {
  *are_done = 0;
  return seen.on_wait ? MPI_SUCCESS : PMPI_Testall(count, requests, are_done, statuses);
}

extern "C" int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  if (seen.on_wait) seen.on_wait();
  return PMPI_Waitall(count, requests, statuses);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace {

int64 sum_over_ranks(int64 number) {
  MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return number;
}

// Arrays of rank 2 are cut into bands of rows, and the rest are plain.
std::vector<region> in_bands(int, const region& whole) {
  if (whole.rank != 2) return {};
  return detail::blocks_on_grid(whole, {1, ranks::count()}, ranks::count());
}

constexpr int width = 40, band = 48;
const int row_bytes = width * sizeof(int);
region square() { return box_of({{0, width}, {0, band * ranks::count()}}); }
array field(unsigned seed) { return filled({element::i32, square()}, seed, 0, 15); }
int64 cuts() { return ranks::count() - 1; }

class counted_call {
 public:
  explicit counted_call(const support::definition_code& define)
      : alone_(define),
        shared_([&](graph& g) {
          define(g);
          prepare_for_ranks(detail::access::program_of(g), false);
        }),
        counts(shared_.tables()) {}

  // Checks the result, and returns the bytes that all the ranks sent.
  int64 bytes_for(const arrays& given) {
    arrays expected = given;
    alone_.run(expected);
    support::choices pick(0);
    const support::spread_arrays spread(shared_.tables(), given, in_bands, pick);
    detail::back_end machine = support::interpreting_back_end();
    machine.watch = &counts;
    seen.bytes = 0;
    support::call_across_ranks({&shared_.tables(), &machine}, spread.arguments().data(),
                               {.small_points = 256, .points_worth_cutting = 64});
    spread.collect();
    CHECK(support::difference(given, expected) == "");
    return sum_over_ranks(seen.bytes);
  }

  int64 points(std::string_view label) { return counts.points[shared_.stage_labelled(label)]; }

 private:
  support::interpreted alone_;
  support::interpreted shared_;

 public:
  support::tally counts;
};

struct parts {
  graph& g;
  axis x{g, "x"}, y{g, "y"};
  input<int, 2> in{g, "in"};
  range rx{g, 0, in.end(0)}, ry{g, 0, in.end(1)};
  stage<int, 2> out{g, "out"};
};

void stencil(graph& g, bool wraps) {
  const parts p{g};
  const auto u = wraps ? edge_wrap(p.in) : edge_clamp(p.in);
  p.out(p.x, p.y) = u(p.x - 1, p.y - 2) + u(p.x + 1, p.y + 1);
  g.output(p.out);
}

void diffusion(graph& g) {
  const parts p{g};
  const input<int, 2> walls{g, "walls"};
  const auto u = edge_constant(p.in, 0), w = edge_clamp(walls);
  p.out(p.x, p.y) = u(p.x, p.y - 1) + u(p.x, p.y + 1) * w(p.x, p.y + 1);
  g.carry(p.in, p.out);
  g.output(p.out);
}

struct counted_steps {
  support::interpreted_steps run{diffusion, {}, true};
  int64 bytes = 0;
  int64 messages = 0;

  counted_steps(int count, int halo_steps, int cache_bytes = 1 << 30) {
    const arrays given{field(1), field(2), field(3)};
    support::choices pick(0);
    const support::spread_arrays spread(run.outline(), given, in_bands, pick);
    run.cache_bytes = cache_bytes;
    seen.bytes = seen.messages = 0;
    run.run_with({count}, spread.arguments(), [&](const detail::step_job& job) {
      return support::steps_across_ranks(job, support::low_limits, halo_steps);
    });
    bytes = sum_over_ranks(seen.bytes);
    messages = sum_over_ranks(seen.messages);
  }
};

}  // namespace

TEST_CASE("a stencil sends only its halos, and a wrapped one those at the ends too") {
  CHECK(counted_call([](graph& g) { stencil(g, false); }).bytes_for({field(1), field(2)}) == 3 * cuts() * row_bytes);
  const int64 round_the_ends = cuts() == 0 ? 0 : 3 * row_bytes;
  CHECK(counted_call([](graph& g) { stencil(g, true); }).bytes_for({field(1), field(2)}) ==
        3 * cuts() * row_bytes + round_the_ends);
}

TEST_CASE("the interior is computed before the halos are waited for") {
  counted_call call([](graph& g) { stencil(g, false); });
  int64 before_waiting = -1;
  seen.on_wait = [&] { before_waiting = call.points("out"); };
  call.bytes_for({field(1), field(2)});
  seen.on_wait = nullptr;
  CHECK((cuts() == 0 || before_waiting >= int64{band - 3} * width));
}

TEST_CASE("a transpose sends each element once at most") {
  counted_call call([](graph& g) {
    const parts p{g};
    p.out(p.x, p.y) = p.in(p.y, p.x);
    g.output(p.out);
  });
  const array out(element::i32, box_of({{0, band * ranks::count()}, {0, width}}));
  CHECK(call.bytes_for({field(1), out}) == cuts() * band * row_bytes);
}

TEST_CASE("resampling sends only what lies across a cut") {
  counted_call call([](graph& g) {
    const parts p{g};
    p.out(p.x, p.y) = edge_clamp(p.in)(2 * p.x, 2 * p.y + 2);
    g.output(p.out);
  });
  const array out(element::i32, box_of({{0, width / 2}, {0, band / 2 * ranks::count()}}));
  CHECK(call.bytes_for({field(1), out}) <= cuts() * row_bytes);
}

TEST_CASE("totals and histograms send only totals, and are computed once") {
  counted_call centred([](graph& g) {
    const parts p{g};
    const stage<int, 0> total{g, "total"};
    total() = sum(p.rx, p.ry, p.in(p.rx, p.ry));
    p.out(p.x, p.y) = p.in(p.x, p.y) - total();
    g.output(p.out, total);
  });
  CHECK(centred.bytes_for({field(1), field(2), {element::i32, box_of({})}}) <= 3 * cuts() * 8);
  CHECK(centred.points("total") <= band * width + 1);

  counted_call histogram([](graph& g) {
    const parts p{g};
    const stage<int, 1> counts{g, "counts"};
    counts(p.x) = 0;
    counts(p.in(p.rx, p.ry) & 15) += 1;
    g.output(counts);
  });
  CHECK(histogram.bytes_for({field(1), {element::i32, box_of({{0, 16}})}}) == 2 * cuts() * 16 * 4);

  counted_call columns([](graph& g) {
    const parts p{g};
    const stage<int, 1> totals{g, "totals"};
    totals(p.x) = sum(p.ry, p.in(p.x, p.ry));
    g.output(totals);
  });
  CHECK(columns.bytes_for({field(1), {element::i32, box_of({{0, width}})}}) == 2 * cuts() * row_bytes);
}

TEST_CASE("a scan across the cuts is computed once, on whole columns") {
  counted_call call([](graph& g) {
    const parts p{g};
    const range r{g, 1, p.in.end(1)};
    p.out(p.x, p.y) = p.in(p.x, p.y);
    p.out(p.x, r) += 3 * p.out(p.x, r - 1);
    g.output(p.out);
  });
  CHECK(call.bytes_for({field(1), field(2)}) <= 2 * cuts() * band * row_bytes + 1024);
  CHECK(sum_over_ranks(call.points("out")) <= 3 * square().points());
}

TEST_CASE("receivers that lie far apart are read where they are") {
  counted_call call([](graph& g) {
    const parts p{g};
    const input<int, 1> places{g, "places"};
    const stage<int, 1> heard{g, "heard"};
    heard(p.x) = edge_clamp(p.in)(places(p.x) % width, places(p.x) / width);
    g.output(heard);
  });
  const array places = filled({element::i32, box_of({{0, 10}})}, 1, 0, static_cast<int>(square().points()) - 1);
  CHECK(call.bytes_for({field(1), places, places}) <= 10 * 8 + cuts() * 10 * 4 + 10 * 4 * 4);
}

TEST_CASE("steps send a constant's halo once or twice, and a state's in each step") {
  const counted_steps shallow(21, 1);
  CHECK(shallow.bytes <= (21 * 2 + 3) * cuts() * row_bytes);
  CHECK(shallow.messages >= 21 * 2 * cuts());
}

TEST_CASE("one deep halo serves several steps") {
  const counted_steps deep(21, 5);
  CHECK(deep.messages == ((4 + 1) * 2 + 2 + 1) * cuts());
  CHECK(counted_steps(21, 0).messages <= deep.messages);
}

TEST_CASE("a rank takes several steps on tiles of its interior, and repeats no point") {
  counted_steps tiled(21, 1, 5000);
  CHECK(sum_over_ranks(tiled.run.points("out")) == 21 * square().points());
  CHECK(tiled.run.forward_tiles() > 21 * 6);
  CHECK(tiled.bytes <= (21 * 2 + 3) * cuts() * row_bytes);
}

TEST_CASE("steps on blocks that are cut along short rows compute whole rows") {
  support::interpreted_steps run(
      [](graph& g) {
        const parts p{g};
        const auto u = edge_wrap(p.in);
        p.out(p.x, p.y) = u(p.x - 1, p.y) + u(p.x + 1, p.y);
        g.carry(p.in, p.out);
        g.output(p.out);
      },
      {}, true);
  const array first = filled({element::i32, box_of({{0, width * ranks::count()}, {0, band}})}, 1, 0, 15);
  const arrays given{first, first};
  const auto in_columns = [](int, const region& whole) {
    return detail::blocks_on_grid(whole, {ranks::count(), 1}, ranks::count());
  };
  support::choices pick(0);
  const support::spread_arrays spread(run.outline(), given, in_columns, pick);
  seen.bytes = 0;
  run.run_with({21}, spread.arguments(),
               [](const detail::step_job& job) { return support::steps_across_ranks(job, support::low_limits, 1); });

  // With slabs there would be three parts in each step. Only the first has any, since the user's array has no margins.
  if (cuts() > 0) CHECK(run.forward_tiles() < 2 * 21);
  CHECK(seen.bytes == (cuts() == 0 ? 0 : 21 * 2 * band * 4));
}
