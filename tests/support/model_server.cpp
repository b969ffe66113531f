#include "support/model_server.h"

#include <format>

#include "support/check.h"

namespace medit::test {

ModelServer::ModelServer()
    : listener_{g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP,
                             nullptr)} {
  g_autoptr(GSocketAddress) bind_address = g_inet_socket_address_new_from_string("127.0.0.1", 0);
  EXPECT(g_socket_bind(listener_, bind_address, TRUE, nullptr) &&
         g_socket_listen(listener_, nullptr));
}

ModelServer::~ModelServer() {
  g_clear_object(&client_);
  g_object_unref(listener_);
}

std::string ModelServer::format_element_properties() const {
  g_autoptr(GSocketAddress) address = g_socket_get_local_address(listener_, nullptr);
  return std::format("endpoint=http://127.0.0.1:{}/v1 model=m message=shorten",
                     g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(address)));
}

bool ModelServer::wait_for_request(GCancellable* cancellable) {
  g_clear_object(&client_);
  client_ = g_socket_accept(listener_, cancellable, nullptr);
  if (!client_) return false;
  for (std::string request_text; !request_text.ends_with("]}]}");) {
    const std::string chunk = receive_bytes();
    if (chunk.empty()) return false;
    request_text += chunk;
  }
  send_bytes("HTTP/1.0 200 OK\r\n\r\n");
  return true;
}

void ModelServer::send_delta(std::string_view text, std::string_view finish_reason_json) const {
  send_bytes(
      std::format(R"(data: {{"choices": [{{"delta": {{"content": "{}"}}, "finish_reason": {}}}]}})"
                  "\n\n",
                  text, finish_reason_json));
}

void ModelServer::finish_response(std::string_view text) const {
  send_delta(text, "\"stop\"");
  g_socket_close(client_, nullptr);
}

std::string ModelServer::receive_bytes() const {
  std::string buffer(1 << 16, '\0');
  buffer.resize(std::max<gssize>(
      g_socket_receive(client_, buffer.data(), buffer.size(), nullptr, nullptr), 0));
  return buffer;
}

void ModelServer::send_bytes(std::string_view bytes) const {
  g_socket_send(client_, bytes.data(), bytes.size(), nullptr, nullptr);
}

}  // namespace medit::test
