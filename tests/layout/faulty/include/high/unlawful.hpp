#include <pleat/side/two.hpp>

#include "../top.hpp"
