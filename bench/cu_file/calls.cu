#include "calls.hpp"

const bench::named_call* bench::calls_in_cu_file() { return calls; }
