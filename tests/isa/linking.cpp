// Files built for different instruction sets each run their own code.
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include "dispatched.hpp"

void residue_on_x86_64(const float* in, float* out, int size);
void residue_on_x86_64_v3(const float* in, float* out, int size);

TEST_CASE("Each file runs the code of its own instruction set") {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) SKIP("This processor lacks AVX2 or FMA.");

  // The square's last term, 2^-26, survives only in a fused multiply-add.
  constexpr int size = 21;
  std::vector<float> in(size, 1 + 0x1p-13f), out(size);
  in[0] = -(1 + 0x1p-12f);
  const auto expected = [](float lanes, float residue) {
    std::vector<float> values(size, residue);
    values[0] = lanes;
    return values;
  };
  residue_on_x86_64(in.data(), out.data(), size);
  CHECK(out == expected(4, 0));
  residue_on_x86_64_v3(in.data(), out.data(), size);
  CHECK(out == expected(8, 0x1p-26f));
}

TEST_CASE("dispatch runs the best build, which shares its variables with the others but none of its code") {
  const bool has_avx512 = __builtin_cpu_supports("avx512bw"), has_avx2 = __builtin_cpu_supports("avx2");
  const sighting best = look_at_best_build(), ordinary = look_at_ordinary_build();
  CHECK(std::string(level()) == (has_avx512 ? "avx512" : has_avx2 ? "avx2" : "sse4.2"));
  CHECK(best.vector_bytes == (has_avx512 ? 64 : has_avx2 ? 32 : 16));
  CHECK(ordinary.vector_bytes == 16);
  CHECK(best.pool == ordinary.pool);
  CHECK(calls == 2);
}

TEST_CASE("A dispatched library may use the tape") { CHECK(slope_in_best_build(2) == 12); }
