// A source, a row of receivers, and the speed of the ground between them: the problem that `wave` inverts.
#pragma once

#include <algorithm>
#include <cmath>

#include <pleat/bridge.hpp>

#include "gallery/wave.hpp"
#include "reference/wave.hpp"

namespace fitting {

class wave_survey {
 public:
  using field = pleat::buffer<float, 2>;

  // The lengths are those of a square of 512, scaled. What is observed comes from true_speed().
  wave_survey(int size, int steps) : damping{size, size}, observed{size / 8, steps}, size_(size), steps_(steps) {
    for (int y = 0; y < size; ++y)
      for (int x = 0; x < size; ++x) {
        const float depth = std::max(0.0f, 1 - 16.0f * std::min({x, y, size - 1 - x, size - 1 - y}) / size);
        damping(x, y) = 0.05f * depth * depth;
      }
    simulate({}, true_speed(), [&](int t, const field& u) {
      pleat::pipeline<gallery::wave_receivers>(u, pleat::view<float, 1>{&observed(0, t), {observed.extent(0)}});
    });
  }

  field damping;
  field observed;  // By receiver, then step.

  field first_guess() const { return with_bump(0); }
  field true_speed() const { return with_bump(0.025f); }

  double misfit(pleat::cpu where, const field& speed) const {
    double total = 0;
    simulate(where, speed, [&](int t, const field& u) {
      double more = 0;
      pleat::pipeline<gallery::wave_misfit>(where, u, observed_at(t), more);
      total += more;
    });
    return total;
  }

  // Returns the misfit. However many steps there are, it keeps only so many states.
  double gradient(pleat::cpu where, const field& speed, field& d_speed, int snapshots = 64) const {
    namespace ad = pleat::ad;
    using array = ad::array<float, 2>;
    ad::tape<double> tape;
    const array at_rest{speed.region()}, guess = tape.input(array{speed});
    const auto misfit_after = [&](int t, const array& u) {
      ad::var<double> result;
      ad::pipeline<gallery::wave_misfit>(where, u, observed_at(t), result);
      return result;
    };
    // Nothing in a step reads its new field, so the reverse sweep need not compute that again.
    const auto step = [&](auto& state, const auto& params, std::size_t i) {
      auto& [now, before, so_far] = state;
      const int t = static_cast<int>(i);
      if (t > 0) so_far += misfit_after(t - 1, now);
      ad::pipeline<gallery::wave_step>(where, now, before, std::get<0>(params), ad::borrow(damping), t, before);
      std::swap(now, before);
    };
    const auto end = ad::checkpointed_loop(std::tuple{at_rest, at_rest, ad::var<double>{}}, std::tuple{guess}, steps_,
                                           snapshots, step);
    const ad::var<double> total = std::get<2>(end) + misfit_after(steps_ - 1, std::get<0>(end));
    tape.backward(total);
    d_speed = tape.grad(guess);
    return total.value();
  }

  // Along one direction: from a gradient, and from central differences of plain loops in doubles.
  std::pair<double, double> slopes_towards_truth(const field& speed, const field& d_speed) const {
    constexpr double distance = 1e-4;
    const field truth = true_speed();
    const auto misfit_at = [&](double moved) {
      const reference::array<double, 2> there({size_, size_});
      tabulate(there, [&](int x, int y) { return speed(x, y) + moved * (truth(x, y) - speed(x, y)); });
      return reference::wave_misfit(there, {damping.data(), {size_, size_}}, {observed.data(), {size_ / 8, steps_}});
    };
    double slope = 0;
    for (int i = 0; i < size_ * size_; ++i) slope += (double{truth.data()[i]} - speed.data()[i]) * d_speed.data()[i];
    return {slope, (misfit_at(distance) - misfit_at(-distance)) / (2 * distance)};
  }

 private:
  pleat::view<const float, 1> observed_at(int t) const { return {&observed(0, t), {observed.extent(0)}}; }

  field with_bump(float height) const {
    field speed{size_, size_};
    for (int y = 0; y < size_; ++y)
      for (int x = 0; x < size_; ++x) {
        const float distance = 512 * std::hypot(x - 0.5f * size_, y - 0.5f * size_) / size_;
        speed(x, y) = 0.5f + height * std::exp(-distance * distance / 3200);
      }
    return speed;
  }

  template <class Listener> void simulate(pleat::cpu where, const field& speed, Listener listen) const {
    field now{size_, size_}, before{size_, size_}, next{size_, size_};
    for (int t = 0; t < steps_; ++t) {
      pleat::pipeline<gallery::wave_step>(where, now, before, speed, damping, t, next);
      std::swap(before, now), std::swap(now, next);
      listen(t, now);
    }
  }

  int size_;
  int steps_;
};

}  // namespace fitting
