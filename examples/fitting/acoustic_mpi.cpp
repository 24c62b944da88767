// Finds a fast pocket in a cube of rock, from what a plane of receivers hears of one shot.
#include "gallery/acoustic.hpp"

#include "fitting/mpi_job.hpp"
#include "fitting/report.hpp"
#include "fitting/volumes.hpp"

namespace {

using namespace pleat;

constexpr int size = 40, count = 130;
using cube = gallery::acoustic<size, 7, 32>;
constexpr auto acoustic = cube::definition;

const mpi where{MPI_COMM_WORLD, cpu{.flush_denormals = true}};
using volume = distributed<float, 3>;
volume zeros(int depth = size) { return volume{MPI_COMM_WORLD, {size, size, depth}}; }
view<float, 3> own_part(volume& all) { return all.local(); }

volume rock(float excess) {
  volume speed = zeros();
  cube::fill_rock(own_part(speed), excess, size / 2);
  return speed;
}

volume moved(const volume& from, const volume& direction, float distance) {
  volume result = zeros(from.extent(2));
  pipeline<fitting::moved>(where, from, direction, distance, result);
  return result;
}

double inner_product(const volume& a, const volume& b) {
  double total = 0;
  pipeline<fitting::inner_product>(where, a, b, total);
  return total;
}

struct survey {
  volume at_rest = zeros();
  volume damping = zeros();
  volume observed = zeros(count);

  survey() {
    cube::fill_damping(own_part(damping));
    observed = residuals(rock(0.03f));
  }

  volume residuals(const volume& speed) const {
    volume traces = zeros(count);
    pipeline<acoustic>(where, steps{count}, at_rest, at_rest, speed, damping, traces);
    return moved(traces, observed, -1);
  }

  double misfit(const volume& speed) const {
    const volume misses = residuals(speed);
    return inner_product(misses, misses) / 2;
  }

  volume slopes_at(const volume& speed) const {
    volume slopes = zeros();
    gradient<acoustic, "speed">(where, steps{count}, at_rest, at_rest, speed, damping, residuals(speed), slopes);
    return slopes;
  }
};

// Against central differences, towards the truth.
bool has_right_slope(const survey& shot) {
  const volume guess = rock(0), direction = moved(rock(0.03f), guess, -1);
  const double slope = inner_product(direction, shot.slopes_at(guess));
  const double by_differences =
      (shot.misfit(moved(guess, direction, 0.05f)) - shot.misfit(moved(guess, direction, -0.05f))) / 0.1;
  std::printf("Towards the truth the slope is %.6g, and central differences give %.6g\n", slope, by_differences);
  return std::abs(by_differences / slope - 1) < 0.002;
}

void draw(const volume& found, const volume& truth) {
  buffer<float, 2> left{size, size}, right{size, size};
  pipeline<fitting::middle_plane>(where, found, left);
  pipeline<fitting::middle_plane>(where, truth, right);
  if (!fitting::mpi_job::is_first()) return;
  fitting::write_side_by_side("acoustic.png", {fitting::as_colour(left), fitting::as_colour(right)}, 0.345f, 0.38f);
}

bool invert() {
  constexpr int descents = 16;
  const survey shot;
  volume speed = rock(0);
  const double first = shot.misfit(speed);
  double loss = first;
  float distance = 0.1f;
  for (int descent = 1; descent <= descents; ++descent, distance *= 2) {
    const volume slopes = shot.slopes_at(speed);
    while (!(shot.misfit(moved(speed, slopes, -distance)) < loss) && distance > 1e-9f) distance /= 2;
    speed = moved(speed, slopes, -distance);
    loss = shot.misfit(speed);
    fitting::show_progress(descent, descents, loss);
  }
  draw(speed, rock(0.03f));
  return has_right_slope(shot) && loss < first / 4;
}

}  // namespace

int main() {
  const fitting::mpi_job job;
  return fitting::exit_status_of(invert);
}
