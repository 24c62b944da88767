// Pipelines on the CPU, compiled in a .cpp file and in a .cu file.
#include <iterator>

#include "calls.hpp"
#include "harness/harness.hpp"

int main() {
  constexpr int side = 1024;
  pleat::buffer<float, 3> in{side, side, 3};
  for (std::uint32_t i = 0; i < 3 * side * side; ++i)
    in.data()[i] = 0.5f + static_cast<float>(i * 2654435761U >> 8) * 0x1p-25f;

  for (std::size_t i = 0; i < std::size(bench::calls); ++i) {
    pleat::buffer<float, 3> out{side, side, 3};
    const auto variant = [&](const char* name, bench::image_call call) {
      return bench::variant{name, [&, call](int threads) { call(pleat::cpu{threads}, in, out); },
                            [&] { return std::vector<double>(out.data(), out.data() + 3 * side * side); }};
    };
    bench::measure({"cu_file",
                    bench::calls[i].name,
                    {variant("cpp_file", bench::calls[i].run), variant("pleat", bench::calls_in_cu_file()[i].run)}});
  }
}
