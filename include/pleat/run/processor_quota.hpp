// A container's share of the processors, as Linux's control groups state it.
#pragma once

// C's files and strings, since every file that calls a pipeline would pay to compile <fstream> and <filesystem>.
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class processor_quota {
 public:
  static constexpr int unlimited = INT_MAX;

  // `root` goes before every path. A file that is missing, or makes no sense, sets no limit.
  [[gnu::cold, gnu::noinline]] explicit processor_quota(const char* root) : root_(root) {
    // Each line is "number:controllers:group". Version 2 names no controllers.
    for (lines groups(root_, "/proc/self/cgroup"); char* rest = groups.next();) {
      strsep(&rest, ":");
      const char* const controllers = strsep(&rest, ":");
      if (rest == nullptr) continue;
      if (*controllers == '\0') read_group(version::two, rest);
      if (lists_cpu(controllers)) read_group(version::one, rest);
    }
  }

  // Rounded up, so that the whole quota can be used.
  int processors() const { return processors_; }

 private:
  enum class version : std::uint8_t { one, two };
  static constexpr int longest_line = 4096;

  class lines {
   public:
    lines(const char* folder, const char* name) {
      if (std::snprintf(line_, sizeof line_, "%s%s", folder, name) < longest_line) file_ = std::fopen(line_, "re");
    }
    lines(const lines&) = delete;
    lines& operator=(const lines&) = delete;
    ~lines() {
      if (file_ != nullptr) std::fclose(file_);
    }

    // Null after the last.
    char* next() {
      if (file_ == nullptr || std::fgets(line_, longest_line, file_) == nullptr) return nullptr;
      line_[std::strcspn(line_, "\n")] = '\0';
      return line_;
    }

   private:
    std::FILE* file_ = nullptr;
    char line_[longest_line];
  };

  static bool lists_cpu(const char* names) {
    for (;; ++names) {
      const std::size_t length = std::strcspn(names, ",");
      if (length == 3 && std::strncmp(names, "cpu", length) == 0) return true;
      names += length;
      if (*names == '\0') return false;
    }
  }

  // Finds where the group's hierarchy is mounted, in lines of "id parent device top folder ... - type source options".
  void read_group(version kind, const char* group) {
    for (lines mounts(root_, "/proc/self/mountinfo"); char* rest = mounts.next();) {
      for (int skipped = 0; skipped < 3; ++skipped) strsep(&rest, " ");
      const char* const top = strsep(&rest, " ");
      const char* const folder = strsep(&rest, " ");
      if (rest != nullptr) rest = std::strstr(rest, " - ");
      if (rest == nullptr) continue;
      rest += std::strlen(" - ");
      const char* const type = strsep(&rest, " ");
      strsep(&rest, " ");
      if (rest == nullptr) continue;
      if (kind == version::two ? std::strcmp(type, "cgroup2") == 0
                               : std::strcmp(type, "cgroup") == 0 && lists_cpu(rest))
        read_with_ancestors(kind, folder, below(top, group));
    }
  }

  // A container may have only its own part of the hierarchy mounted, whose top is then all that can be seen.
  static const char* below(const char* top, const char* group) {
    if (std::strcmp(top, "/") == 0) return group;
    const std::size_t length = std::strlen(top);
    return std::strncmp(group, top, length) == 0 && group[length] == '/' ? group + length : "";
  }

  // A group is held to the quota of each group that it is in.
  void read_with_ancestors(version kind, const char* mount, const char* group) {
    char folder[longest_line];
    if (std::snprintf(folder, sizeof folder, "%s%s%s", root_, mount, group) >= longest_line) return;
    char* const under_mount = folder + std::strlen(root_) + std::strlen(mount);
    read_quota(kind, folder);
    while (char* const last_part = std::strrchr(under_mount, '/')) {
      *last_part = '\0';
      read_quota(kind, folder);
    }
  }

  // The group may run for `quota` microseconds in each `period`. No limit is written "max" or -1.
  void read_quota(version kind, const char* folder) {
    const bool is_two = kind == version::two;
    const long long quota = number_in(folder, is_two ? "/cpu.max" : "/cpu.cfs_quota_us", 0);
    const long long period = is_two ? number_in(folder, "/cpu.max", 1) : number_in(folder, "/cpu.cfs_period_us", 0);
    if (quota <= 0 || period <= 0) return;
    const long long whole = (quota - 1) / period + 1;
    if (whole < processors_) processors_ = static_cast<int>(whole);
  }

  // A word of the file's first line, or 0 if that is no number.
  static long long number_in(const char* folder, const char* name, int word) {
    lines file(folder, name);
    char* rest = file.next();
    for (int skipped = 0; skipped < word; ++skipped) strsep(&rest, " ");
    return rest == nullptr ? 0 : std::strtoll(rest, nullptr, 10);
  }

  const char* root_;
  int processors_ = unlimited;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
