// A GPU kernel while it is being built. It gets a parameter when its code first uses one, and so has no others.
#pragma once

#include "../analysis/value_bounds.hpp"
#include "../plan/gpu_plan.hpp"

namespace pleat::detail {

constexpr bool is_weight(const instruction& i) { return i.op == opcode::constant && is_float(type_in(i.out)); }

class kernel_draft {
 public:
  constexpr kernel_draft(const program& p, const schedule& chosen, uniform_list& all_uniforms)
      : p_(p), chosen_(chosen), all_uniforms_(all_uniforms) {}

  kernel_source<list> source;
  list<pass_notes> notes;
  list<gpu_descriptor> descriptors;
  list<word_term> terms;
  list<uniform_word> uniforms;
  int arrays = 0;
  int words = 0;

  constexpr int new_words(int count) { return (words += count) - count; }

  constexpr uniform_list& all_uniforms() const { return all_uniforms_; }

  // The word that holds the uniform with this number.
  constexpr int word_for(int number) {
    for (const uniform_word& known : uniforms)
      if (known.uniform == number) return known.word;
    return uniforms[uniforms.push({new_words(1), number})].word;
  }

  constexpr const list<int>& storage_order(stage_id stage) const { return chosen_.placements[stage].storage_order; }

  // The first descriptor for a stage; one in global memory is made if there is none.
  constexpr int descriptor_for(stage_id stage) {
    for (int i = 0; i < descriptors.size(); ++i)
      if (descriptors[i].stage == stage) return i;
    const bool is_callers = p_.stages[stage].kind == stage_kind::input || p_.outputs.contains(stage);
    gpu_descriptor descriptor{stage, arrays++, {}, 0, 0};
    for (const int d : storage_order(stage))
      descriptor.strides[d] = !is_callers && d == storage_order(stage)[0] ? 1 : ~new_words(1);
    if (p_.stages[stage].value_count > 1) descriptor.strides[p_.stages[stage].rank] = ~new_words(1);
    if (is_callers && p_.stages[stage].rank > 0) descriptor.pitch = p_.stages[stage].value_count;
    return descriptors.push(descriptor);
  }

  // Once it has all its descriptors. `written` is the stage that it writes to global memory.
  constexpr std::uint64_t aliased_arrays(stage_id written) const {
    if (!p_.outputs.contains(written)) return 0;
    std::uint64_t inputs = 0;
    std::uint64_t output = 0;
    for (const gpu_descriptor& each : descriptors) {
      if (each.array < 0) continue;
      const stage_info& stage = p_.stages[each.stage];
      if (stage.is_destination || stage.outputs_in_place != 0) inputs |= bit_for_array(each.array);
      if (each.stage == written) output = bit_for_array(each.array);
    }
    return inputs == 0 ? 0 : inputs | output;
  }

  // An instruction reads a parameter as fast as a constant. Those past `max_words` stay as they are.
  constexpr void pass_weights_as_words(int max_words) {
    for (instruction& i : source.code) {
      if (!is_weight(i) || words + arrays >= max_words) continue;
      terms.push({new_words(1), none, bits_of(type_in(i.out), i.payload)});
      i.op = opcode::uniform;
      i.payload = terms.back().word;
    }
  }

 private:
  const program& p_;
  const schedule& chosen_;
  uniform_list& all_uniforms_;
};

}  // namespace pleat::detail
