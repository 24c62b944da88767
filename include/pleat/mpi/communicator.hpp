// pleat's own copy of a user's communicator, and all that is asked of MPI but files.
#pragma once

#include <mpi.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "../analysis/regions.hpp"
#include "../core/message.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// A failure of MPI itself cannot be told to the other ranks, so it ends the job.
class communicator {
 public:
  // It is made on first use, which is collective, and is kept until the user's is freed.
  static std::shared_ptr<communicator> of(MPI_Comm users) {
    check_usable(users);
    static const int key = make_key();
    void* kept = nullptr;
    int is_kept = 0;
    MPI_Comm_get_attr(users, key, static_cast<void*>(&kept), &is_kept);
    if (is_kept == 0) {
      kept = new std::shared_ptr<communicator>(std::make_shared<communicator>(users));
      MPI_Comm_set_attr(users, key, kept);
    }
    return *static_cast<std::shared_ptr<communicator>*>(kept);
  }

  explicit communicator(MPI_Comm users) : users_(users) {
    MPI_Comm_dup(users, &own_);
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own_, &rank_);
    MPI_Comm_size(own_, &size_);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(own_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks_on_node_);
    MPI_Comm_free(&node);
  }

  int rank() const { return rank_; }
  int size() const { return size_; }
  int ranks_on_node() const { return ranks_on_node_; }
  MPI_Comm users() const { return users_; }

  MPI_Comm handle() const {
    if (own_ == MPI_COMM_NULL) fail("the communicator of a distributed array has been freed");
    return own_;
  }

  // Whether both have the same processes, in the same order.
  bool is_like(const communicator& other) const {
    int verdict = MPI_IDENT;
    MPI_Comm_compare(handle(), other.handle(), &verdict);
    return verdict == MPI_IDENT || verdict == MPI_CONGRUENT;
  }

  // Leaves the greatest of each number on every rank.
  void keep_greatest(std::span<int64> numbers) const {
    MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_INT64_T, MPI_MAX, handle());
  }

  int64 greatest(int64 number) const {
    keep_greatest({&number, 1});
    return number;
  }
  int64 least(int64 number) const { return -greatest(-number); }

  std::string from_rank(int root, std::string words) const {
    auto length = static_cast<int>(words.size());
    MPI_Bcast(&length, 1, MPI_INT, root, handle());
    words.resize(static_cast<std::size_t>(length));
    MPI_Bcast(words.data(), length, MPI_CHAR, root, handle());
    return words;
  }

  std::vector<region> from_each_rank(const region& own) const {
    std::vector<region> all(static_cast<std::size_t>(size_));
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, handle());
    return all;
  }

 private:
  static void check_usable(MPI_Comm users) {
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (has_started == 0 || has_ended != 0) fail("MPI is not running; use it between MPI_Init and MPI_Finalize");
    if (users == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
    int joins_two_groups = 0;
    MPI_Comm_test_inter(users, &joins_two_groups);
    if (joins_two_groups != 0) fail("the communicator joins two groups; give one from MPI_Intercomm_merge");
  }

  static int make_key() {
    const auto forget = [](MPI_Comm, int, void* kept, void*) -> int {
      const std::unique_ptr<std::shared_ptr<communicator>> last(static_cast<std::shared_ptr<communicator>*>(kept));
      return MPI_Comm_free(&(*last)->own_);
    };
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, nullptr);
    return key;
  }

  MPI_Comm users_;
  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int ranks_on_node_ = 1;
};

// Messages that are on their way. Those between two ranks are matched in order.
class messages {
 public:
  explicit messages(const communicator& ranks) : ranks_(ranks) {}

  void send(const char* from, int64 bytes, int peer) {
    for (int64 at = 0; at < bytes; at += most_bytes)
      MPI_Isend(from + at, length(bytes - at), MPI_BYTE, peer, 0, ranks_.handle(), &requests_.emplace_back());
  }

  void receive(char* to, int64 bytes, int peer) {
    for (int64 at = 0; at < bytes; at += most_bytes)
      MPI_Irecv(to + at, length(bytes - at), MPI_BYTE, peer, 0, ranks_.handle(), &requests_.emplace_back());
  }

  // Most libraries move a long message only while they are called.
  bool have_arrived() {
    int are_done = 1;
    if (!requests_.empty()) MPI_Testall(count(), requests_.data(), &are_done, statuses());
    if (are_done != 0) requests_.clear();
    return are_done != 0;
  }

  void wait() {
    if (!requests_.empty()) MPI_Waitall(count(), requests_.data(), statuses());
    requests_.clear();
  }

 private:
  static constexpr int64 most_bytes = 1 << 30;

  static int length(int64 left) { return static_cast<int>(lesser(left, most_bytes)); }
  int count() const { return static_cast<int>(requests_.size()); }

  // g++ takes MPICH's MPI_STATUSES_IGNORE for an array that is too short.
  MPI_Status* statuses() {
    statuses_.resize(requests_.size());
    return statuses_.data();
  }

  const communicator& ranks_;
  std::vector<MPI_Request> requests_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
