// Something that all ranks do together. They check that it is the same thing, and an error on one is thrown on all.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "../core/checksum.hpp"
#include "communicator.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// A rank that throws goes on to the next agreement. So nothing may throw between an agreement and a message that
// another rank waits for, unless it is inside attempt().
class collective {
 public:
  // Calls body(collective&), which starts with an agreement.
  template <class Function> static void run(const communicator& ranks, const Function& body) {
    collective together(ranks);
    try {
      body(together);
    } catch (...) {
      if (together.has_thrown_) throw;
      if (!together.failure_) together.failure_ = std::current_exception();
      together.agree();
    }
  }

  const communicator& ranks() const { return ranks_; }
  int rank() const { return ranks_.rank(); }
  int size() const { return ranks_.size(); }

  // An error waits for the next agreement, and until then nothing more is attempted.
  template <class Function> void attempt(const Function& work) {
    if (failure_) return;
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  // Throws on every rank if any has failed, or if their descriptions differ. Each line says what a rank "has".
  void agree(const std::string& description = "gone on with an earlier call") {
    const auto sum = static_cast<int64>(checksum_of_bytes(description.data(), description.size()) >> 1);
    int64 found[] = {failure_ ? size() - rank() : 0, sum, -sum};
    ranks_.keep_greatest(found);
    has_thrown_ = found[0] != 0 || found[1] != -found[2];
    if (found[0] != 0) throw_failure_of(size() - static_cast<int>(found[0]));
    if (has_thrown_) throw_disagreement(description);
  }

  // For a value that a rank may have failed to work out.
  int agree_on_least(int value) {
    agree();
    return static_cast<int>(ranks_.least(value));
  }

 private:
  explicit collective(const communicator& ranks) : ranks_(ranks) {}

  std::string own_message() const {
    try {
      std::rethrow_exception(failure_);
    } catch (const std::exception& e) {
      return e.what();
    } catch (...) {
      return "pleat: something was thrown that is no std::exception";
    }
  }

  [[noreturn]] void throw_failure_of(int first) const {
    const std::string message = ranks_.from_rank(first, failure_ ? own_message() : "");
    if (failure_) std::rethrow_exception(failure_);
    throw error(message + " (on rank " + std::to_string(first) + ")");
  }

  [[noreturn]] void throw_disagreement(const std::string& own) const {
    const std::string first = ranks_.from_rank(0, own);
    const auto odd_rank = static_cast<int>(ranks_.least(own == first ? size() : rank()));
    const std::string other = ranks_.from_rank(odd_rank, own);
    std::size_t line = 0;
    for (std::size_t at = 0; at < first.size() && at < other.size() && first[at] == other[at]; ++at)
      if (first[at] == '\n') line = at + 1;
    const auto line_of = [line](const std::string& all) { return all.substr(line, all.find('\n', line) - line); };
    fail("the ranks disagree: rank 0 has %s, but rank %d has %s", line_of(first).c_str(), odd_rank,
         line_of(other).c_str());
  }

  const communicator& ranks_;
  std::exception_ptr failure_;
  bool has_thrown_ = false;  // On every rank.
};

}  // namespace pleat::detail

#include "../core/end.hpp"
