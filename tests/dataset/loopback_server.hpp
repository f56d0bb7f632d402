#pragma once

#include <array>
#include <functional>
#include <string>
#include <thread>

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace digitlab::test {

inline std::string http_reply(const std::string& body, int status = 200) {
  return fmt::format("HTTP/1.1 {} Reply\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                     status, body.size(), body);
}

// Answers each request with the raw bytes that `answer` gives for its path, however malformed.
class LoopbackServer {
 public:
  using Answer = std::function<std::string(const std::string& path)>;

  explicit LoopbackServer(Answer answer) : answer_(std::move(answer)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
        getsockname(listener_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on the loopback interface");
    }
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::thread([this] { serve(); });
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  const std::string& url() const { return url_; }

 private:
  void serve() const {
    for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0; close(client)) {
      std::array<char, 4096> request{};
      if (read(client, request.data(), request.size() - 1) <= 0) continue;
      const std::string path = std::string(request.data()).substr(std::size("GET"));
      const std::string reply = answer_(path.substr(0, path.find(' ')));
      send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  }

  Answer answer_;
  int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  std::string url_;
  std::thread thread_;
};

}  // namespace digitlab::test
