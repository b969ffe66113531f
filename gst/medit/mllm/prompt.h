#pragma once

#include <map>

#include "medit/mllm/provider.h"

namespace medit {

/// A text template with {name} placeholders. Other braces, as in a JSON example, are literal.
class Prompt {
 public:
  /// Reads the template from `prompt_file_path`, or uses `default_text` if `prompt_file_path` is
  /// empty. Throws if `default_text` contains {message} and the file does not.
  Prompt(const std::string& prompt_file_path, std::string_view default_text);

  /// Replaces each placeholder that is a key of `placeholder_values`. Placeholders in a value are
  /// not expanded.
  [[nodiscard]] std::string expand_placeholders(
      const std::map<std::string, std::string>& placeholder_values) const;
  [[nodiscard]] const std::string& get_text() const { return text_; }

 private:
  std::string text_;
};

[[nodiscard]] inline OptionSpec make_prompt_file_option(std::string& prompt_file_path) {
  return {"prompt-file",
          "Path of a template that replaces the default prompt; must contain {message}",
          &prompt_file_path};
}

/// Returns the timestamp label of `frame`, such as "<12.5 seconds>". It has up to 3 decimals if
/// rounding to fewer would identify a different frame.
[[nodiscard]] std::string format_time_label(const JpegFrame& frame);

/// Appends each of `frames` to `request`, preceded by its timestamp label.
void append_labeled_frames(const std::vector<JpegFrame>& frames, ChatRequest& request);

/// Returns the JSON schema of an object with exactly these `properties`, all required. Every
/// provider accepts this strict form.
[[nodiscard]] Json make_object_schema(
    std::initializer_list<std::pair<const char*, Json>> properties);

}  // namespace medit
