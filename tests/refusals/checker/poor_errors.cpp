// Errors that check.cmake must find fault with. Each case's first line ends in the complaint.

#if defined(CASE_accepted)  // must be refused
// expect: "cure"
#elif defined(CASE_text_in_second_error)    // lacks: cure
// expect: "cure"
static_assert(false, "fault");  // here
static_assert(false, "cure");
#elif defined(CASE_text_in_echoed_source)   // lacks: cure
// expect: "cure"
static_assert(false);  // here, with no cure
#elif defined(CASE_line_in_second_error)    // does not name
// expect: "cure"
static_assert(false, "cure");
template <int N> struct positive {
  static_assert(N > 0);
};
positive<0> instance;  // here
#elif defined(CASE_neither_stage_nor_line)  // names no stage
// expect: "cure"
static_assert(false, "cure");
#elif defined(CASE_too_long)                // longer than 30 lines
// expect: "cure"
#define FOUR_ERRORS     \
  static_assert(false); \
  static_assert(false); \
  static_assert(false); \
  static_assert(false)
static_assert(false, "cure");  // here
FOUR_ERRORS;
FOUR_ERRORS;
FOUR_ERRORS;
#endif
