#include "mnemonic.hpp"

#include <map>
#include <set>

namespace simulated {
namespace {

// These change nothing here: an address tells its space, operands tell a vector, and approximations are exact.
const std::set<std::string_view> ignored{"global", "local", "param", "const", "v2",   "v4",  "volatile",
                                         "approx", "full",  "uni",   "sync",  "wrap", "gpu", "relaxed"};

const std::map<std::string_view, int> roundings{
    {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};

bool is_type(std::string_view part) {
  return part.size() >= 2 && std::string_view("busf").find(part[0]) != std::string_view::npos &&
         part.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool is_rounding(std::string_view part) {
  return roundings.contains(part.substr(0, 2)) && (part.size() == 2 || part.substr(2) == "i");
}

}  // namespace

mnemonic::mnemonic(std::string_view spelling) {
  while (!spelling.empty()) {
    const std::string_view part = spelling.substr(0, spelling.find('.'));
    spelling.remove_prefix(std::min(part.size() + 1, spelling.size()));
    if (part == "pred") {
      types.push_back({'p', 1});
    } else if (is_type(part)) {
      types.push_back({part[0], std::stoi(std::string(part.substr(1)))});
    } else if (is_rounding(part)) {
      rounding = roundings.at(part.substr(0, 2));
      rounds_to_integer = part.size() == 3;
    } else if (part == "ftz") {
      flushes = true;
    } else if (part == "sat") {
      saturates = true;
    } else if (part == "shared") {
      is_in_shared = true;
    } else if (part == "nc") {
      is_read_only = true;
    } else if (part == "to") {
      is_to_space = true;
    } else if (!ignored.contains(part)) {
      name += name.empty() ? "" : ".";
      name += part;
    }
  }
  if (name.starts_with("dp") && types[0].kind == 'u' && types[1].kind == 'u')
    name += ".unsigned";  // Each has its own sign.
}

}  // namespace simulated
