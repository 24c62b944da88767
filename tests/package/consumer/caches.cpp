// Prints the sizes of the caches that this file's schedules would be made for.
#include <cstdio>

#include <pleat/ir/target.hpp>

int main() { std::printf("%d %d\n", pleat::detail::host.cache_bytes, pleat::detail::host.last_cache_bytes); }
