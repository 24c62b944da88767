// A report's page, as text and in a browser.
#include <filesystem>
#include <fstream>
#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "subjects.hpp"

using namespace subjects;
using Catch::Matchers::ContainsSubstring;

// report.cpp has another. Its address is taken, so that the linker sees it.
constexpr void named_twice(graph& g) {
  const stage<int, 0> out{g, "out"};
  out() = 2;
  g.output(out);
}
extern const detail::definition_function first_named_twice = named_twice;

namespace {

constexpr const char* awkward[] = {"</script><script>intruded = 1</script>", "\"><img src=x onerror='intruded = 1'>",
                                   "a, 'b' &amp; ${c}", "größe 画像"};

void awkwardly_named(graph& g) {
  const axis x{g, "<b>x"}, other{g, "<b>x"}, y{g, "y"};
  stage<float, 2> last = input<float, 2>{g, "<!--"};
  for (const char* name : awkward) {
    const axis own = name == awkward[0] ? x : other;
    const stage<float, 2> next{g, name};
    next(own, y) = last(own, y) + 1;
    last = next.compute_root();
  }
  g.output(last);
}

// Every eighth is at root, and is read by the next eight.
void long_chain(graph& g) {
  const axis x{g, "x"}, other{g, "x"}, y{g, "y"};
  std::vector<stage<float, 2>> all{input<float, 2>{g, "in"}};
  for (int n = 1; n <= 160; ++n) {
    const axis own = n % 2 == 0 ? x : other;
    const stage<float, 2> next{g, "level " + std::to_string(n)};
    next(own, y) = all.back()(own, y) * static_cast<float>(n) + all[n - 1 - (n - 1) % 8](own, y);
    n % 8 == 0 ? next.compute_root() : next.vectorize(own);
    all.push_back(next);
  }
  g.output(all.back());
}

std::string page_for(const support::definition_code& define) {
  return report_on(define).html(profile_of(support::interpreted(define), images(64, 32, 0)));
}

std::string contents_of(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

// `expected` is JavaScript.
std::string verdict_of_browser(const std::string& page, const std::string& expected) {
  std::ofstream("page.html") << page << "<script>const expected = " << expected << ";\n"
                             << contents_of(PAGE_CHECKS) << "</script>";
  REQUIRE(std::system("chromium --headless --no-sandbox --disable-background-networking --window-size=1500,900 "
                      "--dump-dom page.html >verdict.html 2>/dev/null") == 0);
  return contents_of("verdict.html");
}

}  // namespace

TEST_CASE("names stay text in a page, which refers to no other file") {
  const std::string page = page_for(awkwardly_named);
  CHECK_THAT(page, ContainsSubstring(">&lt;/script&gt;&lt;script&gt;intruded = 1&lt;/script&gt;<"));
  CHECK_THAT(page, ContainsSubstring(">a, 'b' &amp;amp; ${c}<") && ContainsSubstring(">größe 画像<"));
  for (const char* markup : {"<img", "<!--", "<b>x", "<script>intruded", "href", "url(", "://"})
    CHECK_THAT(page, !ContainsSubstring(markup));
}

TEST_CASE("a page takes only a profile of its own pipeline") {
  const report other = report_on(roots);
  CHECK_THAT(other.html(), !ContainsSubstring("id=\"profile\""));
  CHECK_THROWS_WITH(other.html({}), ContainsSubstring("the profile is empty"));
  CHECK_THROWS_WITH(other.html(profile_of(support::interpreted(awkwardly_named), images(4, 4, 0))),
                    ContainsSubstring("that the report lacks"));
}

TEST_CASE("a page with awkward names works in a browser", "[.browser]") {
  CHECK_THAT(verdict_of_browser(page_for(awkwardly_named), R"js({twins: '<b>x', stages: [
               '<\/script><' + 'script>intruded = 1<\/script>', `"><img src=x onerror='intruded = 1'>`,
               "a, 'b' &amp; ${c}", 'größe 画像']})js"),
             ContainsSubstring(">passed<"));
}

TEST_CASE("a page of 160 stages works in a browser", "[.browser]") {
  CHECK_THAT(verdict_of_browser(page_for(long_chain), "{twins: 'x', stages: ['level 1', 'level 160', 'level 149']}"),
             ContainsSubstring(">passed<"));
}
