// What pleat made of one definition, for people to read.
#pragma once

#include "charts.hpp"
#include "cpu_nest.hpp"
#include "drawing.hpp"
#include "explanation.hpp"
#include "gpu_nest.hpp"
#include "listing.hpp"
#include "page.hpp"

namespace pleat {

class report {
 public:
  explicit report(const detail::pass_results& w)
      : names_(w.names),
        drawing_(detail::graph_painter(w).run()),
        formulas_(detail::formulas_of(w)),
        loops_(w.p.target.is_gpu ? detail::gpu_nest_writer(w).run() : detail::cpu_nest_writer(w).run()),
        instructions_(detail::listing_writer(w).run()),
        explanations_(detail::explainer(w).run()) {}

  std::string graph() const { return formulas_.text(); }
  std::string loop_nest() const { return loops_.text(); }
  std::string instructions() const { return instructions_.text(); }
  std::string explain() const { return explanations_.text(); }

  // All of those, as one page that needs no other file.
  std::string html() const { return page_with({}); }
  std::string html(const profile& figures) const { return page_with(detail::charts_of(figures, names_)); }

 private:
  std::string page_with(const std::string& charts) const {
    return detail::page_of({drawing_, markup_of(loops_, false), charts, markup_of(explanations_, false),
                            markup_of(formulas_, false), markup_of(instructions_, true)});
  }

  std::vector<std::string> names_;
  std::string drawing_;
  detail::document formulas_, loops_, instructions_, explanations_;
};

}  // namespace pleat
