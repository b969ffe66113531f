#include <json-glib/json-glib.h>

#include <memory>

#include "medit/util/error.h"
#include "medit/util/json/json.h"
#include "medit/util/json/json_normalizer.h"
#include "medit/util/strings.h"

namespace medit {

Json Json::parse(std::string_view text, NulPolicy nul_policy) {
  const std::string strict_text = normalize_json(text, nul_policy);
  // json-glib's scanner would truncate the size to a guint.
  if (strict_text.size() > G_MAXUINT) {
    throw Error{ErrorCode::invalid_data, "line 1: the document's size of {} bytes exceeds 4 GiB",
                strict_text.size()};
  }
  thread_local const std::unique_ptr<JsonParser, decltype(&g_object_unref)> parser{
      json_parser_new(), g_object_unref};
  g_autoptr(GError) error = nullptr;
  if (!json_parser_load_from_data(parser.get(), strict_text.data(), std::ssize(strict_text),
                                  &error)) {
    validate_utf8(text);  // Unlike `error`, its message has the line number.
    throw Error{ErrorCode::invalid_data, "line 1: not valid JSON: {}", error->message};
  }
  return Json{json_parser_steal_root(parser.get())};
}

}  // namespace medit
