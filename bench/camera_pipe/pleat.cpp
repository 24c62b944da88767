// The gallery's camera_pipe, compiled apart from its peers.
#include "gallery/camera_pipe.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::camera_pipe<bench::compiled>(int threads, grid<const std::uint16_t, 2> raw,
                                                     grid<const float, 2> warm, grid<const float, 2> cool,
                                                     float temperature, float gamma, float contrast, float sharpness,
                                                     int black, int white, grid<std::uint8_t, 3> out) {
  pleat::pipeline<as_asked<gallery::camera_pipe>>(on_cpu(threads), view_of(raw), view_of(warm), view_of(cool),
                                                  temperature, gamma, contrast, sharpness, black, white, view_of(out));
}
