#include "medit/gstutil/error_message.h"

#include <utility>

namespace medit {
namespace {

constexpr const char* kErrorCodeFieldName = "medit-error-code";

std::pair<GQuark, int> to_gst_error(ErrorCode error_code) {
  switch (error_code) {
    case ErrorCode::read_failed:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ};
    case ErrorCode::write_failed:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE};
    case ErrorCode::invalid_argument:
    case ErrorCode::invalid_cut_list:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS};
    case ErrorCode::invalid_data:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ};
    case ErrorCode::unsupported_format:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE};
    case ErrorCode::corrupt_stream:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE};
    case ErrorCode::encode_failed:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_ENCODE};
    case ErrorCode::missing_element:
      return {GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN};
    case ErrorCode::not_authorized:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED};
    case ErrorCode::connection_failed:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ_WRITE};
    case ErrorCode::request_failed:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED};
    case ErrorCode::invalid_response:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT};
    case ErrorCode::processing_failed:
      break;
  }
  return {GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED};
}

}  // namespace

GstMessage* make_error_message(GstElement* element, const Error& error) {
  const auto [gst_domain, gst_code] = to_gst_error(error.code);
  g_autoptr(GError) gst_error = g_error_new_literal(gst_domain, gst_code, error.what());
  GstStructure* details = gst_structure_new("details", kErrorCodeFieldName, G_TYPE_INT,
                                            static_cast<int>(error.code), nullptr);
  return gst_message_new_error_with_details(GST_OBJECT(element), gst_error, nullptr, details);
}

ErrorCode get_error_code(GstMessage* message, ErrorCode fallback_code) {
  const GstStructure* details = nullptr;
  gst_message_parse_error_details(message, &details);
  int error_code = 0;
  return details && gst_structure_get_int(details, kErrorCodeFieldName, &error_code)
             ? static_cast<ErrorCode>(error_code)
             : fallback_code;
}

}  // namespace medit
