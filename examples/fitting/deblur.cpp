// Blurs the bundled photograph, then restores it by descending the gradient of a loss.
#include "gallery/deblur.hpp"

#include <cmath>

#include "fitting/blurring.hpp"
#include "fitting/report.hpp"
#include "reference/view_of.hpp"

namespace {

using picture = reference::array<float, 3>;

double psnr(const picture& a, const std::vector<float>& truth) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += std::pow(a.data[i] - truth[i], 2);
  return -10 * std::log10(squares / static_cast<double>(a.size()));
}

bool deblur() {
  constexpr int steps = 200;
  const image::picture photo = image::read(BUNDLED_PHOTO);
  const reference::grid<const float, 3> truth{photo.samples.data(), {photo.width, photo.height, 3}};
  const auto kernel = fitting::disc_kernel();
  const picture seen = fitting::blurred_with_noise(truth, kernel), guess(seen.extent), slopes(seen.extent);
  std::copy_n(seen.data, seen.size(), guess.data);

  bool always_fell = true;
  double loss = INFINITY;
  for (int step = 1; step <= steps; ++step) {
    const double before = loss;
    pleat::value_and_gradient<gallery::deblur, "guess">(view_of(guess), view_of(kernel), view_of(seen), loss, 1.0,
                                                        view_of(slopes));
    for (std::size_t i = 0; i < guess.size(); ++i) guess.data[i] -= 0.9f * slopes.data[i];
    always_fell = always_fell && loss < before;
    fitting::show_progress(step, steps, loss);
  }

  const double before = psnr(seen, photo.samples), after = psnr(guess, photo.samples);
  std::printf("The PSNR went from %.1f dB to %.1f dB\n", before, after);
  fitting::write_side_by_side("deblur.png", {view_of(seen), view_of(guess), view_of(truth)});
  return always_fell && after > before + 3;
}

}  // namespace

int main() { return fitting::exit_status_of(deblur); }
