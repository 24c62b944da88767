// Fits the speed of a wave in each cell to what a row of receivers heard. With one source, the fast patch is found in
// its direction but smeared along it. Each gradient runs back through 500
// steps, and keeps 32 of their states.
#include "fitting/flush_to_zero.hpp"
#include "fitting/report.hpp"
#include "fitting/wave_survey.hpp"

namespace {

constexpr int size = 256, cells = size * size;
using field = fitting::wave_survey::field;

field moved(const field& speed, const field& direction, float distance) {
  field result{size, size};
  for (int i = 0; i < cells; ++i) result.data()[i] = speed.data()[i] + distance * direction.data()[i];
  return result;
}

bool invert() {
  constexpr int descents = 20, snapshots = 32;
  fitting::flush_to_zero();
  const fitting::wave_survey survey(size, 500);
  field speed = survey.first_guess(), slopes;
  const double first = survey.gradient({}, speed, slopes, snapshots);
  const auto [slope, by_differences] = survey.slopes_towards_truth(speed, slopes);
  std::printf("Towards the truth the slope is %.6g, and central differences give %.6g\n", slope, by_differences);
  const bool is_right = std::abs(by_differences / slope - 1) < 0.001;

  double loss = first;
  float distance = 0.01f;
  for (int descent = 1; descent <= descents; ++descent, distance *= 2) {
    while (!(survey.misfit({}, moved(speed, slopes, -distance)) < loss) && distance > 1e-9f) distance /= 2;
    speed = moved(speed, slopes, -distance);
    loss = survey.gradient({}, speed, slopes, snapshots);
    fitting::show_progress(descent, descents, loss);
  }
  const field truth = survey.true_speed();
  fitting::write_side_by_side("wave.png", {fitting::as_colour(speed), fitting::as_colour(truth)}, 0.495f, 0.525f);
  return is_right && loss < first / 10;
}

}  // namespace

int main() { return fitting::exit_status_of(invert); }
