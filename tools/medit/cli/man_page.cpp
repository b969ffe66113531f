#include "cli/man_page.h"

#include <format>

#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr const char* kManPageHeader = R"(.TH MEDIT 1 "" "gst-medit )" MEDIT_VERSION R"("
.SH NAME
medit \- message-driven video editing with GStreamer
.SH SYNOPSIS
.B medit
.I SUBCOMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
Renders cut lists frame-exactly, requests edits from multimodal models, scores the edits,
and provides training data and rewards.
Results go to standard output; progress, warnings and errors go to standard error.
.SH SUBCOMMANDS
)";

constexpr const char* kManPageFooter = R"(.SH EXIT STATUS
0 on success, 1 on complete or partial failure, and 2 on a usage error.
.SH ENVIRONMENT
.TP
.B MEDIT_API_KEY
The API key for a model's endpoint.
.TP
.B MEDIT_CACHE_MIB
The maximum size of the sampled frame cache, in MiB; 0 disables the cache.
.TP
.B GST_PLUGIN_FEATURE_RANK
A decoder with the rank MAX is selected, even if it is a hardware decoder.
.SH EXAMPLE
.EX
echo \(aq[["0:48.5", "0:56"], [3.2, 14]]\(aq > edit.json
medit render in.mp4 edit.json \-o out.mp4
.EE
.SH SEE ALSO
.BR gst\-launch\-1.0 (1),
and the manual in the docs directory of gst-medit.
)";

std::string escape_roff(std::string_view text) {
  return "\\&" + regex_replace_icase(text, R"([-\\])", R"(\\\0)");
}

}  // namespace

std::string format_man_page(const std::vector<ManSection>& sections) {
  std::string page_text = kManPageHeader;
  for (const ManSection& section : sections) {
    page_text += std::format(".SS medit {} {}\n{}.\n", section.name, section.usage,
                             escape_roff(section.summary));
    for (const auto& [option_names, help_text] : section.options)
      page_text +=
          std::format(".TP\n.B {}\n{}.\n", escape_roff(option_names), escape_roff(help_text));
  }
  return page_text + kManPageFooter;
}

}  // namespace medit
