// The functions that the tape is timed on, each written once for every number type.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace workloads {

using std::cos, std::exp, std::log, std::sin, std::sqrt;

template <class T> T rosenbrock(const std::vector<T>& x) {
  T total = 0.0;
  for (std::size_t i = 0; i + 1 < x.size(); ++i) {
    const T valley = x[i + 1] - x[i] * x[i], offset = 1.0 - x[i];
    total += 100.0 * valley * valley + offset * offset;
  }
  return total;
}

// A step of Lax-Wendroff on a ring, whose first and last points are ghosts.
template <class T> void advect(std::vector<T>& q, std::vector<T>& flux, double courant) {
  const std::size_t n = q.size();
  for (std::size_t i = 0; i + 1 < n; ++i) flux[i] = 0.5 * courant * (q[i] + q[i + 1] + courant * (q[i] - q[i + 1]));
  for (std::size_t i = 1; i + 1 < n; ++i) q[i] += flux[i - 1] - flux[i];
  q[0] = q[n - 2];
  q[n - 1] = q[1];
}

// Gives the energy that is left.
template <class T> T advection(const std::vector<T>& start, int steps, double courant) {
  const std::size_t n = start.size();
  std::vector<T> q = start, flux(n - 1);
  for (int step = 0; step < steps; ++step) advect(q, flux, courant);
  T energy = 0.0;
  for (std::size_t i = 1; i + 1 < n; ++i) energy += q[i] * q[i];
  return energy;
}

template <class T> T log_sum_exp(const T* x, int count) {
  T top = x[0];
  for (int i = 1; i < count; ++i)
    if (top < x[i]) top = x[i];
  T total = 0.0;
  for (int i = 0; i < count; ++i) total += exp(x[i] - top);
  return log(total) + top;
}

// ADBench's Gaussian mixture, with a Wishart prior.
struct mixture {
  int dimensions = 0, components = 0;
  std::vector<double> points;
  double gamma = 1, freedom = 0;

  int factor_size() const { return dimensions * (dimensions + 1) / 2; }
  int parameter_count() const { return components * (1 + dimensions + factor_size()); }
  int point_count() const { return static_cast<int>(points.size()) / dimensions; }

  double constant_term() const {
    const double d = dimensions, nu = d + freedom + 1;
    double prior = nu * d * log(gamma / std::numbers::sqrt2) - d * (d - 1) / 4 * log(std::numbers::pi);
    for (int j = 0; j < dimensions; ++j) prior -= std::lgamma((nu - j) / 2);
    return -point_count() * d / 2 * log(2 * std::numbers::pi) - components * prior;
  }
};

// The parameters are the weights, the means, then for each component the logarithms of its factor's diagonal and the
// entries below that, by columns.
template <class T> T gmm(const std::vector<T>& parameters, const mixture& model) {
  const int d = model.dimensions, components = model.components;
  const T *weights = parameters.data(), *means = weights + components, *factors = means + components * d;

  T total = model.constant_term();
  std::vector<T> diagonals(components * d), log_determinants(components);
  for (int k = 0; k < components; ++k) {
    const T* factor = factors + k * model.factor_size();
    T log_determinant = 0.0, squares = 0.0;
    for (int j = 0; j < d; ++j) {
      log_determinant += factor[j];
      diagonals[k * d + j] = exp(factor[j]);
      squares += diagonals[k * d + j] * diagonals[k * d + j];
    }
    for (int j = d; j < model.factor_size(); ++j) squares += factor[j] * factor[j];
    log_determinants[k] = log_determinant;
    total += 0.5 * model.gamma * model.gamma * squares - model.freedom * log_determinant;
  }

  std::vector<T> centred(d), whitened(d), scores(components);
  for (int i = 0; i < model.point_count(); ++i) {
    for (int k = 0; k < components; ++k) {
      for (int j = 0; j < d; ++j) centred[j] = model.points[i * d + j] - means[k * d + j];
      for (int j = 0; j < d; ++j) whitened[j] = diagonals[k * d + j] * centred[j];
      const T* below = factors + k * model.factor_size() + d;
      for (int column = 0; column < d; ++column)
        for (int row = column + 1; row < d; ++row) whitened[row] += *below++ * centred[column];
      T squares = whitened[0] * whitened[0];
      for (int j = 1; j < d; ++j) squares += whitened[j] * whitened[j];
      scores[k] = weights[k] + log_determinants[k] - 0.5 * squares;
    }
    total += log_sum_exp(scores.data(), components);
  }
  return total - static_cast<double>(model.point_count()) * log_sum_exp(weights, components);
}

// One observation of ADBench's bundle adjustment: a camera (rotation 3, centre 3, focal length, principal point 2,
// distortion 2), a point (3) and a weight.
inline constexpr int observation_size = 15;

template <class T> std::array<T, 3> cross(const T* a, const T* b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// By Rodrigues' formula, and near no rotation by its first-order term.
template <class T> std::array<T, 3> rotated(const T* rotation, const T* v) {
  const T squared_angle = rotation[0] * rotation[0] + rotation[1] * rotation[1] + rotation[2] * rotation[2];
  if (squared_angle == 0.0) {
    const std::array<T, 3> turn = cross(rotation, v);
    return {v[0] + turn[0], v[1] + turn[1], v[2] + turn[2]};
  }
  const T angle = sqrt(squared_angle), cosine = cos(angle), sine = sin(angle), inverse = 1.0 / angle;
  const T axis[] = {rotation[0] * inverse, rotation[1] * inverse, rotation[2] * inverse};
  const std::array<T, 3> turn = cross(axis, v);
  const T along = (axis[0] * v[0] + axis[1] * v[1] + axis[2] * v[2]) * (1.0 - cosine);
  return {v[0] * cosine + turn[0] * sine + axis[0] * along, v[1] * cosine + turn[1] * sine + axis[1] * along,
          v[2] * cosine + turn[2] * sine + axis[2] * along};
}

template <class T> std::array<T, 2> reprojection_error(const T* observation, const double* feature) {
  const T *centre = observation + 3, *principal = observation + 7, *distortion = observation + 9;
  const T *point = observation + 11, &focal_length = observation[6], &weight = observation[14];
  const T relative[] = {point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
  const std::array<T, 3> seen = rotated(observation, relative);
  const T u = seen[0] / seen[2], v = seen[1] / seen[2], radius = u * u + v * v;
  const T scale = focal_length * (1.0 + distortion[0] * radius + distortion[1] * radius * radius);
  return {weight * (scale * u + principal[0] - feature[0]), weight * (scale * v + principal[1] - feature[1])};
}

// An arithmetic Asian call under Black-Scholes. The market is spot, strike, rate, volatility and maturity.
template <class T> T monte_carlo(const std::vector<T>& market, const std::vector<double>& normals, int steps) {
  const T &spot = market[0], &strike = market[1], &rate = market[2], &volatility = market[3], &maturity = market[4];
  const T dt = maturity / static_cast<double>(steps);
  const T drift = (rate - 0.5 * volatility * volatility) * dt, diffusion = volatility * sqrt(dt);
  const std::size_t paths = normals.size() / steps;
  T payoffs = 0.0;
  for (std::size_t path = 0; path < paths; ++path) {
    T price = spot, sum = 0.0;
    for (int step = 0; step < steps; ++step) {
      price *= exp(drift + diffusion * normals[path * steps + step]);
      sum += price;
    }
    const T payoff = sum / static_cast<double>(steps) - strike;
    if (payoff > 0.0) payoffs += payoff;
  }
  return exp(-rate * maturity) * payoffs / static_cast<double>(paths);
}

}  // namespace workloads
