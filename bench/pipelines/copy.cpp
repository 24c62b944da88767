// Reads every byte of the inputs and writes every byte of the output, on the threads of Halide's pool.
#include "pipelines/copy.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "pipelines/with_halide.hpp"

namespace bench {

void move_once(int threads, const std::vector<std::span<const std::byte>>& inputs, std::span<std::byte> output) {
  auto move_share = [&](int thread) {
    const auto share_of = [&](auto bytes) {
      const auto cut = [&](int i) { return bytes.begin() + bytes.size() * i / threads; };
      return std::span(cut(thread), cut(thread + 1));
    };
    std::span<std::byte> unwritten = share_of(output);
    for (const auto input : inputs) {
      const auto unread = share_of(input);
      const std::size_t copied = std::min(unread.size(), unwritten.size());
      std::ranges::copy(unread.first(copied), unwritten.begin());
      unwritten = unwritten.subspan(copied);
      [[maybe_unused]] const volatile std::byte surplus =
          std::accumulate(unread.begin() + copied, unread.end(), std::byte{}, std::bit_xor());
    }
    std::ranges::fill(unwritten, std::byte{});
  };
  const auto task = [](void* /*context*/, int thread, std::uint8_t* closure) {
    (*reinterpret_cast<decltype(move_share)*>(closure))(thread);
    return 0;
  };
  prepare_halide(threads);
  halide_do_par_for(nullptr, task, 0, threads, reinterpret_cast<std::uint8_t*>(&move_share));
}

}  // namespace bench
