// The figures of a pipeline's calls.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "../core/message.hpp"
#include "names.hpp"

namespace pleat {
namespace detail {
class profile_keeper;
}

// Times and counts add up over the calls, and peaks are the highest of any. Memory is in bytes.
struct stage_profile {
  std::string name;
  double seconds = 0;  // On the wall clock, without the stages that are computed inside it.
  double share = 0;    // Of the calls' time, from 0 to 1.
  double threads = 0;  // At work meanwhile, on average.
  std::int64_t points_computed = 0;
  std::int64_t points_needed = 0;
  std::int64_t allocations = 0;
  std::int64_t heap_now = 0;  // When the last call ended. It is 0 unless that call threw.
  std::int64_t heap_peak = 0;
  std::int64_t stack_peak = 0;   // Of one thread.
  std::int64_t shared_peak = 0;  // Of one block of a GPU.
};

// While one stage is computed at root, with all that is computed inside it.
struct profile_span {
  std::size_t stage;  // Its place in `stages`.
  double begin;       // In seconds from the start of the call.
  double end;
  std::int64_t heap_peak;
};

class profile {
 public:
  std::int64_t calls = 0;
  double seconds = 0;
  double threads = 0;
  std::int64_t heap_peak = 0;
  std::int64_t heap_kept = 0;  // What the allocator gave for that, which pleat keeps for the next call.
  std::int64_t stack_peak = 0;
  std::vector<stage_profile> stages;   // Inputs and stored stages, producers first.
  std::vector<profile_span> timeline;  // Of the last call.

  const stage_profile& operator[](const std::string& name) const {
    const auto found = std::ranges::find(stages, name, &stage_profile::name);
    if (found == stages.end())
      detail::fail("the profile has no stage '%s'; an inlined stage counts as part of its readers", name.c_str());
    return *found;
  }

  std::string table() const;

 private:
  friend detail::profile_keeper;

  const void* plan_ = nullptr;
  std::vector<int> numbers_;          // Of `stages`, in the plan.
  std::vector<std::int64_t> frames_;  // The stack that each kernel takes, which is slow to measure; 0 until it is.
};

namespace detail {

inline std::string formatted(const char* format, double value) {
  char text[48];
  std::snprintf(text, sizeof text, format, value);
  return text;
}

inline std::string in_bytes(std::int64_t bytes) {
  const auto value = static_cast<double>(bytes);
  return value < 1e4   ? formatted("%.0f B", value)
         : value < 1e7 ? formatted("%.0f kB", value / 1e3)
                       : formatted("%.0f MB", value / 1e6);
}

inline constexpr std::size_t profile_columns = 10;
using profile_row = std::array<std::string, profile_columns>;

// The heading, a row for each stage, and the whole. Times and allocations are for one call.
inline std::vector<profile_row> rows_of(const profile& all) {
  const auto each = [&](auto total) {
    return static_cast<double>(total) / static_cast<double>(std::max<cell>(all.calls, 1));
  };
  std::vector<profile_row> rows{{"stage", "ms", "share", "threads", "computed / needed", "allocations", "heap now",
                                 "heap peak", "stack", "shared"}};
  cell allocations = 0, held = 0, shared = 0;
  for (const stage_profile& s : all.stages) {
    const bool is_computed = s.points_computed != 0 && s.points_needed != 0;
    rows.push_back({s.name, formatted("%.3f", each(s.seconds) * 1e3), formatted("%.1f%%", s.share * 100),
                    formatted("%.1f", s.threads),
                    is_computed ? formatted("%.2f", each(s.points_computed) / each(s.points_needed)) : "",
                    formatted("%.0f", each(s.allocations)), in_bytes(s.heap_now), in_bytes(s.heap_peak),
                    in_bytes(s.stack_peak), in_bytes(s.shared_peak)});
    allocations += s.allocations, held += s.heap_now, shared = std::max(shared, s.shared_peak);
  }
  rows.push_back({"whole call", formatted("%.3f", each(all.seconds) * 1e3), "", formatted("%.1f", all.threads), "",
                  formatted("%.0f", each(allocations)), in_bytes(held), in_bytes(all.heap_peak),
                  in_bytes(all.stack_peak), in_bytes(shared)});
  for (profile_row& row : rows)
    if (shared == 0) row.back().clear();
  return rows;
}

// What one call saw of a stage.
struct alignas(64) stage_account {
  double seconds = 0;
  double thread_seconds = 0;
  cell computed = 0, needed = 0, allocations = 0, held = 0, peak = 0, stack = 0, shared = 0;
};

struct call_account {
  std::vector<stage_account> stages;  // By their numbers in the plan, as are those of the timeline.
  std::vector<profile_span> timeline = {};
  double seconds = 0;
  cell peak = 0;
  cell kept = 0;
};

// Adds the calls of one plan to a profile.
class profile_keeper {
 public:
  profile_keeper(profile& figures, const summaries<table>& bounds) : out_(figures), bounds_(bounds) {
    if (figures.plan_ != nullptr && figures.plan_ != &bounds)
      fail("this profile has the figures of another pipeline or back end; give each a profile of its own");
  }

  std::vector<cell>& frames() const { return out_.frames_; }

  template <class Predicate> void add(const call_account& call, Predicate has_code) const {
    if (out_.plan_ == nullptr) name_stages(has_code);
    double working = 0;
    for (std::size_t row = 0; row < out_.stages.size(); ++row) {
      const stage_account& a = call.stages[out_.numbers_[row]];
      stage_profile& s = out_.stages[row];
      add_time(s, a.seconds, a.thread_seconds);
      working += a.thread_seconds - a.seconds;
      s.share = ratio(s.seconds, out_.seconds + call.seconds);
      s.points_computed += a.computed, s.points_needed += a.needed, s.allocations += a.allocations;
      s.heap_now = a.held, s.heap_peak = greater(s.heap_peak, a.peak);
      s.stack_peak = greater(s.stack_peak, a.stack), s.shared_peak = greater(s.shared_peak, a.shared);
      out_.stack_peak = greater(out_.stack_peak, a.stack);
    }
    add_time(out_, call.seconds, call.seconds + working);
    ++out_.calls;
    out_.heap_peak = greater(out_.heap_peak, call.peak), out_.heap_kept = call.kept;
    out_.timeline = call.timeline;
    for (profile_span& span : out_.timeline)
      span.stage = std::ranges::find(out_.numbers_, static_cast<int>(span.stage)) - out_.numbers_.begin();
  }

 private:
  static double ratio(double a, double b) { return b > 0 ? a / b : 0; }

  static void add_time(auto& to, double seconds, double thread_seconds) {
    to.threads = ratio(to.threads * to.seconds + thread_seconds, to.seconds + seconds);
    to.seconds += seconds;
  }

  template <class Predicate> void name_stages(Predicate has_code) const {
    const std::vector<std::string> names = distinct_names(bounds_);
    for (const int stage : bounds_.order)
      if (bounds_.stages[stage].kind == stage_kind::input || has_code(stage))
        out_.numbers_.push_back(stage), out_.stages.push_back({names[stage]});
    out_.plan_ = &bounds_;
  }

  profile& out_;
  const summaries<table>& bounds_;
};

}  // namespace detail

inline std::string profile::table() const {
  const std::vector<detail::profile_row> rows = detail::rows_of(*this);
  const auto width_of = [](const std::string& cell) { return std::ranges::count_if(cell, detail::starts_character); };
  std::array<std::ptrdiff_t, detail::profile_columns> widths{};
  for (const detail::profile_row& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  std::string text;
  for (const detail::profile_row& row : rows) {
    text.append(detail::on_one_line(row[0])).append(widths[0] - width_of(row[0]), ' ');
    for (std::size_t i = 1; i < row.size() && widths[i] > 0; ++i)
      text.append(2 + widths[i] - width_of(row[i]), ' ').append(row[i]);
    text += '\n';
  }
  return text;
}

}  // namespace pleat
