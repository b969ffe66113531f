#include "medit/eval/page/page.h"

#include <gio/gio.h>

#include <format>

#include "medit/util/strings.h"

extern "C" GResource* medit_pages_get_resource();

namespace medit {
namespace {

std::string read_page_resource(const std::string& resource_name) {
  g_autoptr(GBytes) bytes = g_resource_lookup_data(
      medit_pages_get_resource(), std::format("/medit/{}", resource_name).c_str(), {}, nullptr);
  return {static_cast<const char*>(g_bytes_get_data(bytes, nullptr)), g_bytes_get_size(bytes)};
}

}  // namespace

std::string build_page(const std::string& page_name, const Json& page_data) {
  const std::string html_template = read_page_resource(page_name + ".html");
  std::string page_html;
  for (const std::string_view line : split_lines(html_template)) {
    if (const auto stylesheet_match =
            regex_search_icase(R"re(<link rel="stylesheet" href="(.*)">)re", line);
        !stylesheet_match.empty()) {
      page_html += std::format("<style>\n{}</style>\n", read_page_resource(stylesheet_match[1]));
    } else if (const auto script_match = regex_search_icase(R"re(<script src="(.*)">)re", line);
               !script_match.empty()) {
      page_html += std::format("<script>\n{}</script>\n", read_page_resource(script_match[1]));
    } else if (line.contains(R"(<script id="data")")) {
      // Escaping "<" prevents a string in `page_data` from closing the script element.
      page_html += std::format("<script id=\"data\" type=\"application/json\">{}</script>\n",
                               regex_replace_icase(page_data.serialize(), "<", R"(\\u003c)"));
    } else {
      page_html.append(line).append("\n");
    }
  }
  return page_html;
}

}  // namespace medit
