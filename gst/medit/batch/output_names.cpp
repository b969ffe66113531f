#include "medit/batch/output_names.h"

#include <glib.h>

#include <format>
#include <map>

#include "medit/util/strings.h"

namespace medit {

std::string make_slug(const std::string& text, std::size_t max_length) {
  g_autofree gchar* ascii_text = g_str_to_ascii(Json::make_string(text).get_string().c_str(), "C");
  const std::string hyphenated_text =
      regex_replace_icase(regex_replace_icase(ascii_text, "'", ""), "[^a-z0-9]+", "-");
  return regex_replace_icase(hyphenated_text.substr(0, max_length), "^-|-$", "");
}

std::vector<std::string> make_output_names(const Dataset& dataset) {
  std::map<std::string, int> occurrence_counts;
  std::vector<std::string> output_names;
  for (const Row& row : dataset.rows) {
    std::string name_prefix;
    for (const std::string& slug_part :
         {make_slug(row.video_id, 40), to_lowercase(make_slug(row.message, 40)),
          make_slug(row.model_name, 40), make_slug(row.annotator, 20)}) {
      if (!slug_part.empty()) name_prefix += slug_part + "_";
    }
    const std::string row_identity_json =
        Json::make_string_array(
            {row.video_id, row.message, row.annotator, row.model_name, row.relative_path})
            .serialize();
    output_names.push_back(
        name_prefix +
        compute_digest(
            std::format("{} {}", row_identity_json, occurrence_counts[row_identity_json]++), 12));
  }
  return output_names;
}

}  // namespace medit
