// Compiled pipelines and distributed arrays, as the manual shows them.
#include <boost/hana/define_struct.hpp>

#include <pleat/mpi.hpp>

#include "ranks.hpp"

using namespace pleat;
using ranks::fill, ranks::filled, ranks::is_part_of;

namespace {

struct cell {
  BOOST_HANA_DEFINE_STRUCT(cell, (double, heat), (float, mass), (int, age));
};

constexpr void ring(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> now{g, "now"};
  param<float> rate{g, "rate"};
  stage<float, 2> next{g, "next"};
  stage<float, 0> total{g, "total"};
  range rx{g, 0, now.end(0)}, ry{g, 0, now.end(1)};
  const auto u = edge_wrap(now);
  next(x, y) = rate * (u(x - 1, y - 1) + u(x + 1, y + 2));
  total() = sum(rx, ry, now(rx, ry));
  g.carry(now, next);
  g.output(next);
  g.output_each_step(total);
}

constexpr void mixed_elements(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<vec<std::uint8_t, 3>, 2> photo{g, "photo"};
  stage<vec<std::uint8_t, 3>, 2> moved{g, "moved"};
  stage<cell, 2> cells{g, "cells"};
  stage<int, 0> brightest{g, "brightest"};
  range rx{g, 0, photo.end(0)}, ry{g, 0, photo.end(1)};
  moved(x, y) = edge_reflect(photo)(x + 3, y - 2);
  cells(x, y) = make<cell>(cast<double>(moved(x, y)[0]), cast<float>(moved(y, x)[1]), x + y);
  brightest() = maximum(rx, ry, 1000 * cast<int>(photo(rx, ry)[2]) + rx - ry);
  g.output(moved, cells, brightest);
}

constexpr void scaled_differences(graph& g) {
  axis x{g, "x"};
  input<float, 1> in{g, "in"};
  param<float> gain{g, "gain"};
  stage<float, 1> out{g, "out"};
  out(x) = gain * (edge_clamp(in)(x + 5) - in(x));
  g.output(out);
}

}  // namespace

TEST_CASE("blocks have the least surface, and cover the array") {
  const auto grid_for = [](const box<3>& whole, int count) {
    const detail::region all = detail::region_of(whole);
    const detail::block_counts grid = detail::grid_chooser(all, detail::any_dimension).run(count);
    return std::vector(grid.begin(), grid.begin() + 3);
  };
  CHECK(grid_for({{0, 64}, {0, 64}, {0, 64}}, 8) == std::vector{2, 2, 2});
  CHECK(grid_for({{0, 64}, {0, 64}, {0, 64}}, 4) == std::vector{1, 2, 2});
  CHECK(grid_for({{0, 3}, {0, 900}, {0, 100}}, 7) == std::vector{1, 7, 1});
  CHECK(grid_for({{0, 800}, {0, 10}, {0, 200}}, 16) == std::vector{8, 1, 2});

  const distributed<float, 2> thin{MPI_COMM_WORLD, box<2>{{-1, 1}, {4, 7}}};
  std::int64_t held = 0;
  for (int rank = 0; rank < ranks::count(); ++rank)
    held += thin.block_of(rank)[0].extent() * thin.block_of(rank)[1].extent();
  CHECK(held == 6);
  CHECK(thin.local().region() == thin.block_of(ranks::own()));
  CHECK(thin.extent(1) == 3);

  const distributed<float, 2> columns{MPI_COMM_WORLD, {5 * ranks::count(), 500}, rank_grid{ranks::count(), 1}};
  CHECK(columns.local().region() == box<2>{{5 * ranks::own(), 5 * ranks::own() + 5}, {0, 500}});
}

TEST_CASE("steps round a ring, and their gradient, are those of one process") {
  for (const box<2>& whole : {box<2>{{0, 211}, {0, 101}}, box<2>{{0, 3}, {0, 2}}}) {
    const buffer<float, 2> first = filled<float>(whole), seed = filled<float>(whole, 5);
    buffer<float, 2> last{whole}, slopes{whole};
    buffer<float, 1> totals{3}, shared_totals{3}, ones{3};
    float rate_slope = 0, shared_rate_slope = 0;
    fill<float, 1>(ones);
    value_and_gradient<ring, "now", "rate">(steps{3}, first, 0.5f, last, totals, seed, ones, slopes, rate_slope);

    distributed<float, 2> u{MPI_COMM_WORLD, whole}, shared_seed{MPI_COMM_WORLD, whole},
        shared_slopes{MPI_COMM_WORLD, whole};
    fill(u.local());
    fill(shared_seed.local(), 5);
    gradient<ring, "now", "rate">(mpi{MPI_COMM_WORLD}, steps{3}, u, 0.5f, shared_seed, ones, shared_slopes,
                                  shared_rate_slope);
    CHECK(is_part_of(shared_slopes.local(), slopes));
    CHECK(std::abs(shared_rate_slope / rate_slope - 1) < 1e-5f);

    CHECK(pipeline<ring>(mpi{MPI_COMM_WORLD, cpu{.threads = 2}}, steps{3}, u, 0.5f, u, shared_totals) == 3);
    CHECK(is_part_of(u.local(), last));
    CHECK(is_part_of<float, 1>(shared_totals, totals));

    const buffer<float, 2> gathered = gather(u, ranks::count() - 1);
    CHECK(gathered.region() == (ranks::is_last() ? whole : box<2>{}));
    CHECK(is_part_of<const float, 2>(gathered, last));
  }
}

TEST_CASE("any rank's progress stops a run on all") {
  distributed<float, 2> u{MPI_COMM_WORLD, {20, 20}};
  buffer<float, 1> totals{1000};
  auto report = [](int done, int) { return done < 10; };
  const steps run{.count = 1000, .progress = ranks::is_last() ? progress_ref(&report) : progress_ref()};
  const int taken = pipeline<ring>(mpi{}, run, u, 0.5f, u, totals);
  CHECK(taken > 10);
  CHECK(taken < 100);
}

TEST_CASE("compound elements cross ranks, and a number arrives on every rank") {
  using pixel = vec<std::uint8_t, 3>;
  const auto paint = [](pixel& p, int place) {
    p = {std::uint8_t(place), std::uint8_t(place * 3), std::uint8_t(place * 7)};
  };
  buffer<pixel, 2> photo{150, 130}, moved{150, 130};
  buffer<cell, 2> cells{90, 70};
  int brightest = 0, shared_brightest = 0;
  ranks::for_each_element<pixel, 2>(photo, paint);
  pipeline<mixed_elements>(photo, moved, cells, brightest);

  distributed<pixel, 2> shared_photo{MPI_COMM_WORLD, {150, 130}}, shared_moved{MPI_COMM_WORLD, {150, 130}};
  distributed<cell, 2> shared_cells{MPI_COMM_WORLD, {90, 70}};
  ranks::for_each_element(shared_photo.local(), paint);
  pipeline<mixed_elements>(mpi{MPI_COMM_WORLD}, std::as_const(shared_photo), shared_moved, shared_cells,
                           shared_brightest);
  CHECK(is_part_of(shared_moved.local(), moved));
  CHECK(is_part_of(shared_cells.local(), cells));
  CHECK(is_part_of<const cell, 2>(gather(shared_cells, 0), cells));
  CHECK(shared_brightest == brightest);
}

TEST_CASE("a user's own blocks are used where they lie, on a communicator of the user's") {
  MPI_Comm backwards = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -ranks::own(), &backwards);
  // Rank r has r elements, at every other address, so the first has none.
  const int begin = ranks::own() * (ranks::own() - 1) / 2;
  const box<1> whole{{0, ranks::count() * (ranks::count() - 1) / 2}};
  std::vector<float> memory(2 * static_cast<std::size_t>(ranks::own()) + 1, 1);
  const auto own_part = [&](int first) {
    return view<float, 1>{&memory[first], {ranks::own()}, {2}}.with_origin({begin});
  };
  fill(own_part(0));
  const distributed<const float, 1> in{backwards, own_part(0)};
  distributed<float, 1> slopes{backwards, own_part(ranks::own() == 0 ? 0 : 1)};
  CHECK(in.local().data() == memory.data());

  const buffer<float, 1> all = filled<float>(whole), seed = filled<float>(whole, 3);
  buffer<float, 1> expected{whole};
  std::fill_n(expected.data(), expected.extent(0), 1.0f);
  gradient<scaled_differences, "in">(all, 2.0f, seed, accumulate(expected));

  // The user's own message, with the tag that pleat uses, is left for the user.
  int sent = 7, received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, backwards, &request);
  gradient<scaled_differences, "in">(mpi{backwards}, in, 2.0f, seed, accumulate(slopes));
  MPI_Send(&sent, 1, MPI_INT, ranks::count() - 1 - ranks::own(), 0, backwards);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(received == 7);
  CHECK(is_part_of(slopes.local(), expected));

  MPI_Comm_free(&backwards);
  CHECK_THROWS_WITH(gather(slopes), ranks::ContainsSubstring("has been freed"));
}
