#include "kernel.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "work_counter.hpp"

namespace simulated {
namespace {

constexpr bits undefined = 0xCDCDCDCDCDCDCDCD;

// One call of a function.
struct frame {
  const function* code = nullptr;
  std::vector<bits> registers = {};
  std::size_t next = 0;

  bits operator[](operand o) const { return registers[o.slot] + o.offset; }
  void set(operand o, bits value) { registers[o.slot] = value; }
  const instruction& last() const { return code->code[next - 1]; }
};

struct thread {
  int number = 0;
  frame kernel = {};
  std::vector<std::byte> local = {};
  bool carry = false;
  action waits_at = action::compute;  // Or a barrier, a shuffle or the end.
};

void set_place(frame& f, int first_register, bits number, const extents& all) {
  for (int d = 0; d < 3; number /= all[d++]) f.registers[first_register + d] = number % all[d];
}

class kernel_run {
 public:
  // `counter` may be null.
  kernel_run(const launch& l, device_memory& memory, bits& clock, work_counter* counter)
      : launch_(l),
        parameters_(l.parameters),
        global_(memory, l.device),
        shared_(l.shared_bytes),
        clock_(clock),
        counter_(counter) {
    for (int number = 0; number < static_cast<int>(volume(l.block)); ++number) {
      thread& t = threads_.emplace_back(thread{number, {l.kernel, std::vector<bits>(l.kernel->registers, undefined)}});
      t.local.assign(l.kernel->local_bytes, poison);
      set_place(t.kernel, thread_index, number, l.block);
      std::ranges::copy(l.block, &t.kernel.registers[block_size]);
      std::ranges::copy(l.grid, &t.kernel.registers[grid_size]);
      t.kernel.registers[local_base] = local_window;
      t.kernel.registers[zero] = 0;
    }
  }

  // Backwards, since a kernel that depends on their order most likely expects the other.
  void run() {
    for (bits block = volume(launch_.grid); block-- > 0;) {
      try {
        run_block(block);
      } catch (const fault& found) {
        fail(found.what(), ", in block ", block, " of ", launch_.kernel->name);
      }
    }
  }

 private:
  void run_block(bits block) {
    shared_.start_block();
    for (thread& t : threads_) {
      set_place(t.kernel, block_index, block, launch_.grid);
      t.kernel.next = 0;
      t.waits_at = action::compute;
    }
    for (bool goes_on = true; goes_on; goes_on = finish_shuffles() || finish_barrier())
      for (thread& t : threads_)
        if (t.waits_at == action::compute) advance(t);
    if (counter_ != nullptr) counter_->finish_block();
  }

  void advance(thread& t) {
    try {
      t.waits_at = run_until_it_waits(t, t.kernel);
    } catch (const fault& found) {
      fail(found.what(), ", at '", t.kernel.last().text, "' in thread ", t.number);
    }
  }

  // Returns whether any thread was waiting at one. Those that have left are excused.
  bool finish_barrier() {
    const instruction* barrier = nullptr;
    for (thread& t : threads_) {
      if (t.waits_at == action::leave) continue;
      if (barrier != nullptr && barrier != &t.kernel.last()) fail("threads wait at different barriers");
      barrier = &t.kernel.last();
      t.waits_at = action::compute;
    }
    shared_.pass_barrier();
    return barrier != nullptr;
  }

  // Likewise.
  bool finish_shuffles() {
    std::vector<std::pair<thread*, bits>> received;
    for (thread& t : threads_)
      if (t.waits_at == action::shuffle) received.emplace_back(&t, shuffled_for(t));
    for (const auto& [t, value] : received) {
      t->kernel.set(t->kernel.last().results[0], value);
      t->waits_at = action::compute;
    }
    return !received.empty();
  }

  // The operands are the value, the lane to take it from, the last lane and the mask of a segment, and the members.
  bits shuffled_for(thread& t) {
    const instruction& i = t.kernel.last();
    const int lane = t.number % warp_size;
    const int first = t.number - lane;
    const int lanes = std::min(warp_size, static_cast<int>(threads_.size()) - first);
    const bits members = t.kernel[i.sources[3]];
    if ((members >> lane & 1) == 0) fail("thread ", t.number, " is not among the members of its shuffle");
    for (int other = 0; other < lanes; ++other)
      if ((members >> other & 1) != 0 && threads_[first + other].waits_at == action::barrier)
        fail("thread ", t.number, " waits at a shuffle for one that waits at a barrier");

    const bits limits = t.kernel[i.sources[2]];
    const bits segment = limits >> 8 & 31;
    const bits last = (lane & segment) | (limits & 31 & ~segment);
    const auto wanted = static_cast<int>((lane & segment) | (t.kernel[i.sources[1]] & 31 & ~segment));
    const bool is_in_range = static_cast<bits>(wanted) <= last;
    if (i.results.size() > 1) t.kernel.set(i.results[1], is_in_range);
    const int source = is_in_range ? wanted : lane;
    if (source >= lanes || (members >> source & 1) == 0) return undefined;
    const thread& theirs = threads_[first + source];
    return theirs.waits_at == action::shuffle ? theirs.kernel[theirs.kernel.last().sources[0]] : undefined;
  }

  action run_until_it_waits(thread& t, frame& f) {
    while (true) {
      if (counter_ != nullptr && &f == &t.kernel) counter_->run(t.number, f.next);
      const instruction& i = f.code->code[f.next++];
      f.registers[clock_value] = ++clock_;
      if (((f[i.predicate] & 1) != 0) == i.is_predicate_negated) continue;
      const std::vector<operand>& in = i.sources;
      switch (i.does) {
        case action::compute: f.set(i.results[0], i.compute({f[in[0]], f[in[1]], f[in[2]], f[in[3]], t.carry})); break;
        case action::load: load(t, f, i); break;
        case action::store: store(t, f, i); break;
        case action::atomic: change_atomically(t, f, i); break;
        case action::pack: pack(f, i); break;
        case action::unpack: unpack(f, i); break;
        case action::branch: f.next = i.target; break;
        case action::call: call(t, f, i); break;
        case action::trap: fail("the kernel traps");
        case action::leave:
        case action::barrier:
        case action::shuffle: return i.does;
      }
    }
  }

  static std::byte* within(std::vector<std::byte>& space, bits offset, bits bytes, const char* name) {
    if (offset + bytes > space.size()) fail(bytes, " bytes at ", offset, " are outside ", name);
    return &space[offset];
  }

  std::byte* memory_for(thread& t, const frame& f, const instruction& i, bits count, access how) {
    const bits bytes = count * i.type.bytes();
    const bits address = i.is_in_shared ? shared_window + f[i.sources[0]] % window_size : f[i.sources[0]];
    if (address % bytes != 0) fail(bytes, " bytes at 0x", std::hex, address, " are misaligned");
    const bits offset = address % window_size;
    switch (address - offset) {
      case shared_window:
        // Atomics meet wherever the data sends them.
        if (counter_ != nullptr && how != access::atomic)
          counter_->touch_shared(t.number, t.kernel.next - 1, offset, bytes);
        return shared_.at(offset, bytes, how, t.number);
      case local_window: return within(t.local, offset, bytes, "local memory");
      case parameter_window: return within(parameters_, offset, bytes, "the parameters");
      default:
        if (counter_ != nullptr) counter_->touch_global(address, how);
        return global_.at(address, bytes, how);
    }
  }

  static bits read(const std::byte* from, scalar_type type) {
    bits value = 0;
    std::memcpy(&value, from, type.bytes());
    return type.extended(value);
  }

  static void write(std::byte* to, scalar_type type, bits value) { std::memcpy(to, &value, type.bytes()); }

  void load(thread& t, frame& f, const instruction& i) {
    const std::byte* from = memory_for(t, f, i, i.results.size(), i.is_read_only ? access::read_only : access::read);
    for (std::size_t k = 0; k < i.results.size(); ++k) f.set(i.results[k], read(from + k * i.type.bytes(), i.type));
  }

  void store(thread& t, frame& f, const instruction& i) {
    const std::size_t count = i.sources.size() - 1;
    std::byte* to = memory_for(t, f, i, count, access::write);
    for (std::size_t k = 0; k < count; ++k) write(to + k * i.type.bytes(), i.type, f[i.sources[k + 1]]);
  }

  void change_atomically(thread& t, frame& f, const instruction& i) {
    std::byte* place = memory_for(t, f, i, 1, access::atomic);
    const bits before = read(place, i.type);
    write(place, i.type, i.compute({before, f[i.sources[1]], f[i.sources[2]], 0, t.carry}));
    if (!i.results.empty()) f.set(i.results[0], before);
  }

  static void pack(frame& f, const instruction& i) {
    const scalar_type part{'u', i.type.width / static_cast<int>(i.sources.size())};
    bits all = 0;
    for (std::size_t k = 0; k < i.sources.size(); ++k) all |= part.extended(f[i.sources[k]]) << k * part.width;
    f.set(i.results[0], all);
  }

  static void unpack(frame& f, const instruction& i) {
    const bits all = f[i.sources[0]];
    const std::size_t width = i.type.width / i.results.size();
    for (std::size_t k = 0; k < i.results.size(); ++k) f.set(i.results[k], all >> k * width);
  }

  // Arguments and results are copied between the two functions' local memories.
  void call(thread& t, frame& f, const instruction& i) {
    constexpr std::size_t alignment = 16;
    const std::size_t before = t.local.size();
    const std::size_t base = (before + alignment - 1) / alignment * alignment;
    t.local.resize(base + i.callee->local_bytes, poison);
    frame inner{i.callee, std::vector<bits>(i.callee->registers, undefined)};
    std::copy_n(f.registers.begin(), special_registers, inner.registers.begin());
    inner.registers[local_base] = local_window + base;

    const auto own = [&](operand o) { return &t.local[f[o] - local_window]; };
    for (std::size_t k = 0; k < i.sources.size(); ++k) {
      const parameter theirs = i.callee->parameters[k];
      std::copy_n(own(i.sources[k]), theirs.bytes, &t.local[base + theirs.offset]);
    }
    if (run_until_it_waits(t, inner) != action::leave) fail("the interpreter cannot wait inside a function");
    for (std::size_t k = 0; k < i.results.size(); ++k) {
      const parameter theirs = i.callee->returns[k];
      std::copy_n(&t.local[base + theirs.offset], theirs.bytes, own(i.results[k]));
    }
    t.local.resize(before);
  }

  const launch& launch_;
  std::vector<std::byte> parameters_;
  global_memory global_;
  shared_memory shared_;
  bits& clock_;
  work_counter* counter_;
  std::vector<thread> threads_;
};

}  // namespace

void run_kernel(const launch& l, device_memory& memory, bits& clock) {
  const char* const counts = std::getenv("PLEAT_SIMULATED_COUNTS");
  if (counts == nullptr) return kernel_run(l, memory, clock, nullptr).run();
  work_counter counter(l);
  kernel_run(l, memory, clock, &counter).run();
  std::ofstream file(counts, std::ios::app);
  counter.write(file);
}

}  // namespace simulated
