// Boxes of arrays that ranks send each other, in one message for each pair.
#pragma once

#include <map>

#include "boxes.hpp"
#include "collective.hpp"
#include "rank_machine.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// One rank's side of a call that all share.
struct rank_context {
  collective& together;
  rank_machine& machine;
  scratch& on_host;
};

// The numbers at one point of an array.
struct point_format {
  int values;
  int size;
};

inline point_format point_format_of(const stage_summary& stage) {
  return {stage.value_count, size_of(stage.stored_type)};
}

struct parcel {
  int peer;
  int array;  // What these two number is for the exchange's user to say.
  int task;
  region box;        // Where it is on the sender.
  point shift = {};  // From there to where it is on the receiver.
  array_argument contents = {};
};

// Two ranks must list the parcels between them in one order.
class exchange {
 public:
  explicit exchange(const rank_context& context) : context_(context), messages_(context.together.ranks()) {}
  exchange(const exchange&) = delete;
  exchange& operator=(const exchange&) = delete;
  ~exchange() {
    if (memory_ != nullptr) context_.on_host.give_back(memory_);
  }

  void add_outgoing(const parcel& each, point_format format) { add(outgoing_, each, format); }
  void add_incoming(const parcel& each, point_format format) { add(incoming_, each, format); }

  // Once it has all its parcels.
  void allocate() {
    if (outgoing_.parcels.empty() && incoming_.parcels.empty()) return;
    memory_ = context_.on_host.take(static_cast<std::size_t>(outgoing_.bytes + incoming_.bytes));
    place(outgoing_, static_cast<char*>(memory_));
    place(incoming_, static_cast<char*>(memory_) + outgoing_.bytes);
  }

  // `source_of(parcel)` gives the array that an outgoing parcel is a box of.
  template <class Function> void start(const Function& source_of) {
    for (const auto& [peer, each] : incoming_.of_peer) messages_.receive(each.first, each.bytes, peer);
    context_.together.attempt([&] {
      for (std::size_t i = 0; i < outgoing_.parcels.size(); ++i) {
        const parcel& each = outgoing_.parcels[i];
        const point_format format = outgoing_.formats[i];
        const array_copy c = copy_of(each.contents, source_of(each), each.box, format.values, format.size);
        context_.machine.copy(c, copy_route::to_host);
      }
    });
    for (const auto& [peer, each] : outgoing_.of_peer) messages_.send(each.first, each.bytes, peer);
  }

  bool has_arrived() { return messages_.have_arrived(); }
  void wait() { messages_.wait(); }
  const std::vector<parcel>& incoming() const { return incoming_.parcels; }

 private:
  struct message {
    char* first = nullptr;
    int64 bytes = 0;
  };

  // Until there is memory, the address of a parcel's contents counts from the start of its message.
  struct direction {
    std::vector<parcel> parcels;
    std::vector<point_format> formats;
    std::map<int, message> of_peer;
    int64 bytes = 0;
  };

  static void add(direction& to, parcel each, point_format format) {
    if (each.box.empty) return;
    constexpr int64 alignment = 8;
    const array_shape shape = dense_shape(each.box, format.values, format.size);
    const int64 bytes = ceil_divide(shape.bytes, alignment) * alignment;
    each.contents = moved_by(shape.array, to.of_peer[each.peer].bytes);
    to.of_peer[each.peer].bytes += bytes;
    to.bytes += bytes;
    to.parcels.push_back(each);
    to.formats.push_back(format);
  }

  static void place(direction& all, char* next) {
    for (auto& [peer, each] : all.of_peer) {
      each.first = next;
      next += each.bytes;
    }
    for (parcel& each : all.parcels)
      each.contents = moved_by(each.contents, reinterpret_cast<std::intptr_t>(all.of_peer[each.peer].first));
  }

  const rank_context& context_;
  messages messages_;
  direction outgoing_;
  direction incoming_;
  void* memory_ = nullptr;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
