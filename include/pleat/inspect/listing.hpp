// Each kernel's instructions, as text.
#pragma once

#include "accesses.hpp"
#include "formulas.hpp"

namespace pleat::detail {

class listing_writer {
 public:
  explicit listing_writer(const pass_results& w) : w_(w), plan_(w.tables()), gpu_(borrowed(w.for_gpu)) {}

  document run() {
    out_.add(0, "once for each call");
    write_code({part_of(plan_.code, plan_.kernels[0].code), no_definition, &plan_.kernels[0]}, 1);
    for (const stage_id stage : plan_.bounds.order)
      for (const definition_id d : w_.p.stages[stage].definitions)
        if (!w_.p.target.is_gpu && w_.is_computed(stage)) write_definition(d);
    for (const gpu_kernel& k : gpu_.kernels) write_gpu_kernel(k);
    return std::move(out_);
  }

 private:
  struct body {
    table<instruction> code;
    definition_id definition;
    const plan_kernel* on_cpu;
    kernel_source<table> on_gpu = {};
    access_notes accesses = {};
  };

  void write_definition(definition_id d) {
    const slice kernels = plan_.definitions[d].kernels;
    const auto [first, is_new] = first_users_.try_emplace(plan_.kernels[kernels.begin].code.begin, d);
    if (!is_new)
      return out_.add(0, w_.definition(d), ": the same code as ", w_.definition(first->second),
                      plan_.kernels[kernels.begin].weights.size() > 0 ? ", with its own weights" : "");
    out_.add(0, w_.definition(d));
    const int first_kernel = plan_.definitions[d].first_kernel();
    for (int number = first_kernel; number < kernels.end; ++number) {
      const plan_kernel& k = plan_.kernels[number];
      out_.add(1, keyword("kernel"), " ", number - first_kernel, ": ",
               k.lanes > 1 ? said(k.lanes, " lanes along ", w_.variable_of(d, k.vector_variable)) : said("scalar"),
               k.interleaved.channels != 0 ? said(", for ", k.interleaved.channels, " interleaved channels") : phrase{},
               k.continues_along != none ? said(", from the point before along ", w_.variable_of(d, k.continues_along))
                                         : phrase{},
               number + 1 == kernels.end ? ", for whatever is left"
               : k.guards.size() > 0     ? ", away from the edges"
                                         : "");
      write_code({part_of(plan_.code, k.code), d, &k, {}, accesses_in(plan_, k)}, 2);
    }
  }

  void write_gpu_kernel(const gpu_kernel& k) {
    const auto own = [&](const gpu_kernel& of) { return w_.definition(own_definition(gpu_, of)); };
    if (&gpu_.kernels[k.original] != &k)
      return out_.add(0, own(k), ": the same code as ", own(gpu_.kernels[k.original]));
    out_.add(0, own(k));
    constexpr const char* roles[] = {"tile of ", "", "clearing a copy for ", "into a copy, ",
                                     "adding in the copy for "};
    const kernel_source<table> source = source_of(gpu_, k);
    for (int number = 0; number < source.passes.size(); ++number) {
      const pass_shape& pass = source.passes[number];
      const pass_notes& notes = gpu_.notes[k.notes.begin + number];
      const bool is_of_copy = notes.role == pass_role::clears_copy || notes.role == pass_role::flushes_copy;
      const definition_id d = is_of_copy ? w_.p.stages[w_.stage_of(notes.definition)].definitions[0] : notes.definition;
      const auto write = [&](slice code, const char* which) {
        if (code.size() == 0) return;
        out_.add(1, keyword("pass"), " ", number, ": ", roles[static_cast<int>(notes.role)],
                 w_.definition(notes.definition), which);
        write_code({source.code[code], d, nullptr, source, accesses_in(gpu_, k, code)}, 2);
      };
      if (pass.fast.begin != pass.plain.begin) write(pass.fast, ", away from the edges");
      write(pass.plain, "");
      write(pass.finish, ", once the threads' totals are combined");
    }
  }

  void write_code(const body& b, int depth) {
    numbers_.clear();
    list<int64> ends;  // Of the loops entered.
    for (int at = 0; at < b.code.size(); ++at) {
      while (!ends.empty() && ends.back() < at) ends.pop();
      out_.add(depth + ends.size(), line_for(b, at));
      if (b.code[at].op == opcode::loop) ends.push(at + b.code[at].payload);
    }
  }

  phrase value(slot s) { return said("%", numbers_.try_emplace(s, numbers_.size()).first->second); }

  phrase line_for(const body& b, int at) {
    const instruction& i = b.code[at];
    std::vector<phrase> in;
    in.reserve(static_cast<std::size_t>(i.count));
    for (int k = 0; k < i.count; ++k) in.push_back(value(i.in[k]));
    if (i.op == opcode::loop) return loop_line(b, i, in);
    if (i.op == opcode::prefetch) return said(keyword("prefetch"), " ", offset_by(in[0], i.payload));
    if (i.op == opcode::assign)
      return said(b.on_cpu != nullptr ? uniform(b, i) : said("the thread's total"), " = ", in[0]);
    if (i.op == opcode::accumulate) return said(value(i.out), " = ", in[0]);
    if (is_store(i.op)) {
      const std::size_t first = b.on_cpu == nullptr ? 0 : i.op == opcode::store ? 1 : 2;
      const bool is_masked = b.on_cpu != nullptr && i.step == store_is_masked;
      const bool combines = i.op == opcode::scatter && i.extra != static_cast<int>(opcode::assign);
      return said(keyword("store"), " ", listed({in.begin() + static_cast<int>(first), in.end()}), " to ",
                  place(b, at, in),
                  combines ? said(", by ", entry_of(static_cast<opcode>(i.extra)).about.name) : phrase{},
                  is_masked ? ", masked in the last step" : "");
    }
    std::vector<phrase> results;
    results.reserve(static_cast<std::size_t>(slots_filled_by(i)));
    for (int k = 0; k < slots_filled_by(i); ++k) results.push_back(value(i.out + k * slot_kinds));
    const bool has_lanes = b.on_cpu != nullptr && varies(i.out);
    return said(listed(results), ": ", name_of(type_in(i.out)), has_lanes ? said(" x ", b.on_cpu->lanes) : phrase{},
                " = ", is_load(i.op) ? said(keyword("load"), " ", place(b, at, in)) : result(b, i, in));
  }

  phrase loop_line(const body& b, const instruction& i, const std::vector<phrase>& in) {
    if (is_branch(i)) return said(keyword("if"), " ", in[0], " < ", in[1]);
    const phrase start = said(keyword("for"), " ", value(i.out));
    if (i.count == 2) return said(start, " in [", listed(in), ")");
    if (b.on_cpu == nullptr) return said(start, " along ", w_.variable_of(b.definition, i.extra));
    const int step = i.step == step_of_lanes ? b.on_cpu->lanes : i.step;
    return said(start, " along ",
                w_.variable_of(b.definition, plan_.kernel_loops[b.on_cpu->loops.begin + i.extra].variable),
                step == 1 ? phrase{} : said(" in steps of ", step));
  }

  static phrase offset_by(const phrase& base, int64 offset) {
    return base.empty()  ? said(offset)
           : offset == 0 ? base
                         : said(base, offset < 0 ? " - " : " + ", greater(offset, -offset));
  }

  phrase place(const body& b, int at, const std::vector<phrase>& in) {
    const instruction& i = b.code[at];
    std::vector<phrase> parts;
    if (b.on_cpu != nullptr) {
      parts.push_back(offset_by(in[0], i.op == opcode::gather_pixels ? 0 : i.payload));
      const int offsets = i.op == opcode::store ? 0 : i.op == opcode::scatter ? 1 : i.count - 1;
      parts.insert(parts.end(), in.begin() + 1, in.begin() + 1 + offsets);
    } else {
      for (const access_index& each : b.on_gpu.indices[b.on_gpu.accesses[static_cast<int>(i.payload)].indices])
        parts.push_back(said(offset_by(each.base == none ? phrase{} : value(each.base), each.offset),
                             each.past_cell == none ? phrase{} : said(" or past the cell ", value(each.past_cell))));
    }
    return said(w_.stage(b.accesses.at(at).stage), "[", listed(parts), "], ", b.accesses.at(at).kind);
  }

  phrase uniform(const body& b, const instruction& i) const {
    if (b.on_cpu == nullptr) return said("parameter word ", i.payload);
    const plan_uniform& u = plan_.uniforms[static_cast<int>(i.payload)];
    if (u.op == opcode::param) return said(view_of(w_.p.arguments[u.argument].label));
    if (u.op != opcode::shape) return said("uniform ", i.payload);
    return said(w_.stage(u.stage), u.end.is_end ? ".end(" : ".begin(", u.end.dimension, ")");
  }

  phrase result(const body& b, const instruction& i, const std::vector<phrase>& in) const {
    const auto descriptor = [&] {
      return w_.stage(plan_.descriptors[b.on_cpu->descriptors.begin + static_cast<int>(i.payload)].stage);
    };
    switch (i.op) {
      case opcode::constant: return said(constant_text(type_in(i.out), i.payload));
      case opcode::uniform: return uniform(b, i);
      case opcode::weight:
        return said(
            "weight ", i.payload, ", here ",
            constant_text(type_in(i.out), plan_.weights[b.on_cpu->weights.begin + static_cast<int>(i.payload)]));
      case opcode::origin: return said("the origin of ", descriptor());
      case opcode::stride: return said("stride ", i.extra, " of ", descriptor());
      case opcode::mask: return said("ring mask ", i.extra, " of ", descriptor());
      case opcode::limit: {
        const int variable = plan_.kernel_loops[b.on_cpu->loops.begin + static_cast<int>(i.payload) / 2].variable;
        return said(i.payload % 2 == 0 ? "the begin of " : "the end of ", w_.variable_of(b.definition, variable));
      }
      case opcode::coordinate:
        return i.payload == none ? said("the place in the cell")
                                 : said(w_.variable_of(b.definition, static_cast<int>(i.payload)));
      case opcode::counter: return said(in[0], b.on_cpu != nullptr && varies(i.out) ? " + lane" : "");
      case opcode::cast: return said(i.payload == cast_saturates ? "saturate(" : "cast(", in[0], ")");
      case opcode::products: return said("sum of products(", listed(in), ")");
      case opcode::high_product: return said(i.extra != 0 ? "rounded " : "", "high half of product(", listed(in), ")");
      case opcode::differences: return said("total of differences(", listed(in), ")");
      case opcode::running_total: return said("running total along the lanes of ", in[0]);
      case opcode::bit_cast: return said("bit_cast(", in[0], ")");
      case opcode::accumulator: return said("a total that starts as ", in[0]);
      case opcode::across_threads: return said("the threads' total");
      case opcode::across_lanes:
        return said(entry_of(static_cast<opcode>(i.extra)).about.name, " across the lanes of ", in[0]);
      default: return operation_phrase(i.op, in);
    }
  }

  const pass_results& w_;
  const plan<list>& plan_;
  gpu_plan<table> gpu_;
  document out_;
  std::map<int, definition_id> first_users_;  // By where their code starts.
  std::map<slot, std::size_t> numbers_;
};

}  // namespace pleat::detail
