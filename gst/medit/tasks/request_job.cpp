#include "medit/tasks/request_job.h"

namespace medit {

Json make_response_row(const Json& row_template, const Json& result_columns,
                       const ChatResponse& response) {
  Json row = row_template.copy_without_members({});
  row.add_missing_members(result_columns);
  row.add_missing_members(Json::make_object(
      {{"usage", make_usage_json(response.prompt_token_count, response.completion_token_count)},
       {"warnings", Json::make_string_array(response.warnings)},
       {"answer", Json::make_string(response.text)}}));
  return row;
}

Json make_error_row(const Json& row_template, const std::string& error_message,
                    const std::string& response_text) {
  Json row = row_template.copy_without_members({});
  row.set_member("error", Json::make_string(error_message));
  if (!response_text.empty()) row.set_member("answer", Json::make_string(response_text));
  return row;
}

}  // namespace medit
