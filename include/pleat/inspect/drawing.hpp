// The graph as SVG, in layers from the inputs down to the outputs.
#pragma once

#include "markup.hpp"
#include "pass_results.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

class graph_painter {
 public:
  explicit graph_painter(const pass_results& w)
      : w_(w), bounds_(w.tables().bounds), boxes_(w.names.size()), readers_(w.names.size()) {}

  std::string run() {
    lay_out();
    std::string svg = "<svg width=\"" + std::to_string(width_) + "\" height=\"" + std::to_string(height_) + "\">";
    for (const stage_id stage : bounds_.order)
      for (const stage_id reader : readers_[stage]) svg += edge(stage, reader);
    for (const stage_id stage : bounds_.order) svg += node(stage);
    return svg + "</svg>";
  }

 private:
  static constexpr int box_height = 22, pitch = 48, gap = 12, margin = 44, letter_width = 7, most_letters = 30;

  struct box {
    std::string label;
    int layer = 0;  // From the bottom.
    int width = 0;
    int x = 0;  // Of its middle.
    int y = 0;  // Of its top.
  };

  // The end of a long name says most: "the adjoint of rows".
  void label(stage_id stage) {
    const std::string& name = w_.names[stage];
    std::size_t start = name.size();
    int letters = 0;
    while (start > 0 && letters < most_letters) letters += starts_character(name[--start]) ? 1 : 0;
    boxes_[stage].label = (start > 0 ? "..." : "") + name.substr(start);
    boxes_[stage].width = (letters + (start > 0 ? 5 : 2)) * letter_width;
  }

  // Each stage goes just above its highest reader, and as near as it can to the middle of them all.
  void lay_out() {
    std::vector<std::vector<stage_id>> layers;
    for (int i = bounds_.order.size() - 1; i >= 0; --i) {
      const stage_id stage = bounds_.order[i];
      label(stage);
      layers.resize(std::max<std::size_t>(layers.size(), boxes_[stage].layer + 1));
      layers[boxes_[stage].layer].push_back(stage);
      for (const definition_id d : w_.p.stages[stage].definitions)
        for (const footprint& f : part_of(bounds_.footprints, bounds_.definitions[d].footprints)) {
          readers_[f.stage].insert(stage);
          boxes_[f.stage].layer = greater(boxes_[f.stage].layer, boxes_[stage].layer + 1);
        }
    }
    int left = 0;
    int right = 0;
    for (std::vector<stage_id>& layer : layers) {
      spread(layer);
      left = lesser(left, boxes_[layer.front()].x - boxes_[layer.front()].width / 2);
      right = greater(right, boxes_[layer.back()].x + boxes_[layer.back()].width / 2);
    }
    width_ = right - left + gap + margin;
    height_ = static_cast<int>(layers.size()) * pitch;
    for (box& b : boxes_) {
      b.x += gap - left;
      b.y = height_ - (b.layer + 1) * pitch + gap;
    }
  }

  void spread(std::vector<stage_id>& layer) {
    for (const stage_id stage : layer) {
      for (const stage_id reader : readers_[stage]) boxes_[stage].x += boxes_[reader].x;
      boxes_[stage].x /= greater(static_cast<int>(readers_[stage].size()), 1);
    }
    std::ranges::sort(layer, {}, [&](stage_id stage) { return std::pair(boxes_[stage].x, stage); });
    int free_from = INT_MIN / 2;
    int pushed = 0;
    for (const stage_id stage : layer) {
      box& b = boxes_[stage];
      const int x = greater(b.x, free_from + b.width / 2);
      pushed += x - b.x;
      b.x = x;
      free_from = x + b.width / 2 + gap;
    }
    for (const stage_id stage : layer) boxes_[stage].x -= pushed / static_cast<int>(layer.size());
  }

  static std::string at(int x, int y) { return " " + std::to_string(x) + "," + std::to_string(y); }
  static std::string key(stage_id stage) { return key_of(word::role::stage, stage); }

  // One that passes other layers leaves from the side, and bows out.
  std::string edge(stage_id from, stage_id to) const {
    const box& a = boxes_[from];
    const box& b = boxes_[to];
    const int skipped = a.layer - b.layer - 1;
    const int bow = lesser(24 + 6 * skipped, margin + gap);
    const int x0 = a.x + a.width / 2;
    const int x1 = b.x + b.width / 2;
    const int y0 = a.y + box_height / 2;
    const int y1 = b.y + box_height / 2;
    const std::string path =
        skipped > 0
            ? "M" + at(x0, y0) + " C" + at(greater(x0, x1) + bow, y0) + at(greater(x0, x1) + bow, y1) + at(x1, y1)
            : "M" + at(a.x, a.y + box_height) + " C" + at(a.x, b.y) + at(b.x, a.y + box_height) + at(b.x, b.y);
    return "<path class=\"edge " + key(from) + " " + key(to) + "\" d=\"" + path + "\"/>";
  }

  std::string node(stage_id stage) const {
    const box& b = boxes_[stage];
    const char* const kind = w_.p.stages[stage].kind == stage_kind::input ? "node input"
                             : !w_.is_computed(stage)                     ? "node inline"
                             : w_.tables().stages[stage].is_whole         ? "node root"
                                                                          : "node fused";
    return "<g" + keyed(kind, key(stage)) + " transform=\"translate(" + at(b.x, b.y) + ")\"><title>" +
           escaped(w_.names[stage]) + "</title><rect rx=\"5\" x=\"" + std::to_string(-b.width / 2) + "\" width=\"" +
           std::to_string(b.width) + "\" height=\"" + std::to_string(box_height) + "\"/><text y=\"15\">" +
           escaped(b.label) + "</text></g>\n";
  }

  const pass_results& w_;
  const summaries<list>& bounds_;
  std::vector<box> boxes_;
  std::vector<std::set<stage_id>> readers_;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
