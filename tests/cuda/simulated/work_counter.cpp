#include "work_counter.hpp"

#include <algorithm>
#include <ostream>

namespace simulated {
namespace {

constexpr bits sector_bytes = 32;
constexpr bits bank_bytes = 4;
constexpr bits banks = 32;

// A bank gives one word at a time, to any number of threads.
bits conflicts_among(std::vector<bits> words) {
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  std::array<bits, banks> in_bank{};
  for (const bits word : words) ++in_bank[word % banks];
  return std::ranges::max(in_bank) - 1;
}

}  // namespace

work_counter::work_counter(const launch& l)
    : launch_(l),
      of_threads_(volume(l.block) * l.kernel->code.size()),
      of_warps_((volume(l.block) + warp_size - 1) / warp_size * l.kernel->code.size()),
      issues_(l.kernel->code.size()) {}

bits& work_counter::runs_of(std::vector<runs_in_block>& all, int owner, std::size_t instruction) const {
  runs_in_block& runs = all[owner * issues_.size() + instruction];
  if (runs.block != block_) runs = {block_, 0};
  return runs.count;
}

void work_counter::run(int thread, std::size_t instruction) {
  const bits own = ++runs_of(of_threads_, thread, instruction);
  bits& most = runs_of(of_warps_, thread / warp_size, instruction);
  if (own <= most) return;
  most = own;
  ++issues_[instruction];
}

// Wide accesses are served a half or a quarter of a warp at a time.
void work_counter::touch_shared(int thread, std::size_t instruction, bits offset, bits bytes) {
  const auto together = static_cast<int>(banks * bank_bytes / std::max(bytes, bank_bytes));
  const request own{instruction, runs_of(of_threads_, thread, instruction), thread - thread % together};
  for (bits byte = offset; byte < offset + bytes; byte += bank_bytes) shared_words_[own].push_back(byte / bank_bytes);
}

void work_counter::touch_global(bits address, access how) {
  if (how != access::write) sectors_read_.insert(address / sector_bytes);
  if (how == access::write || how == access::atomic) sectors_written_.insert(address / sector_bytes);
}

// The first cache is taken to keep whatever its block uses again, and nothing for the next block.
void work_counter::finish_block() {
  global_bytes_ += (sectors_read_.size() + sectors_written_.size()) * sector_bytes;
  shared_requests_ += shared_words_.size();
  for (const auto& [own, words] : shared_words_) bank_conflicts_ += conflicts_among(words);
  sectors_read_.clear();
  sectors_written_.clear();
  shared_words_.clear();
  ++block_;
}

// Lines are counted from the one that names the kernel.
void work_counter::write(std::ostream& out) const {
  const function& kernel = *launch_.kernel;
  out << R"({"kernel": ")" << kernel.name << R"(", "threads": )" << volume(launch_.block);
  out << R"(, "shared_bytes": )" << launch_.shared_bytes << R"(, "global_bytes": )" << global_bytes_;
  out << R"(, "shared_requests": )" << shared_requests_ << R"(, "bank_conflicts": )" << bank_conflicts_;
  out << R"(, "issues_by_line": [)";
  const char* counted_to = kernel.name.data();
  std::ptrdiff_t line = 0;
  const char* separator = "";
  for (std::size_t i = 0; i < issues_.size(); ++i) {
    if (issues_[i] == 0 || kernel.code[i].text.empty()) continue;
    const char* const start = kernel.code[i].text.data();
    line += std::count(counted_to, start, '\n');
    counted_to = start;
    out << separator << '[' << line << ", " << issues_[i] << ']';
    separator = ", ";
  }
  out << "]}\n";
}

}  // namespace simulated
