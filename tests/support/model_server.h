#pragma once

#include <gio/gio.h>

#include <string>
#include <string_view>

namespace medit::test {

/// A mock OpenAI-compatible server on the loopback address. It accepts one request at a time, and
/// sends only the response events that the test specifies.
class ModelServer {
 public:
  ModelServer();
  ModelServer(const ModelServer&) = delete;
  ModelServer& operator=(const ModelServer&) = delete;
  ~ModelServer();

  /// Returns the properties, in gst-launch-1.0 syntax, that make an element use this server.
  [[nodiscard]] std::string format_element_properties() const;

  /// Accepts a connection, reads its request and sends the response header. Returns false if the
  /// client disconnects first or `cancellable` is cancelled.
  bool wait_for_request(GCancellable* cancellable = nullptr);
  /// Sends a streaming event with `text`. `finish_reason_json` is a JSON value.
  void send_delta(std::string_view text, std::string_view finish_reason_json = "null") const;
  /// Sends `text` with the finish reason "stop", and closes the connection.
  void finish_response(std::string_view text) const;
  /// Returns the next bytes from the client, or an empty string after it has disconnected.
  [[nodiscard]] std::string receive_bytes() const;

 private:
  void send_bytes(std::string_view bytes) const;

  GSocket* listener_;
  GSocket* client_ = nullptr;
};

}  // namespace medit::test
