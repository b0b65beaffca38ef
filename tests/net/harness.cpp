#include "tests/net/harness.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/pem.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>
#include <vector>

#include "common/net/openssl.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;

constexpr Duration kGenerous = 30s;

bool becomes_ready(int socket, short event, Duration patience) {
  pollfd watched{.fd = socket, .events = event};
  return poll(&watched, 1, static_cast<int>(patience.count())) > 0;
}

}  // namespace

void LoopThread::run(const Task& task) const {
  const auto job = std::make_shared<std::packaged_task<void()>>(task);
  std::future<void> done = job->get_future();
  loop_.post([job] { (*job)(); });
  done.get();
}

bool LoopThread::eventually(const std::function<bool()>& condition) const {
  const Duration deadline = Now::read().steady + kGenerous;
  bool met = false;
  while (Now::read().steady < deadline) {
    run([&] { met = condition(); });
    if (met) break;
    std::this_thread::sleep_for(2ms);
  }
  return met;
}

RawClient::RawClient(const Address& address) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  const sockaddr_in target{AF_INET, htons(address.port), {htonl(INADDR_LOOPBACK)}};
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0) return;
  close(socket_);
  throw Error("cannot connect");
}

RawClient::~RawClient() { close(socket_); }

void RawClient::send(std::string_view bytes) const {
  if (::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes))
    throw Error("cannot send");
}

std::size_t RawClient::flood(std::string_view bytes, std::size_t most) const {
  std::size_t total = 0;
  while (total < most && becomes_ready(socket_, POLLOUT, 200ms)) {
    const std::string_view rest = bytes.substr(total % bytes.size());
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0) break;
    total += sent;
  }
  return total;
}

void RawClient::stop_sending() const { shutdown(socket_, SHUT_WR); }

bool RawClient::receive() {
  if (!becomes_ready(socket_, POLLIN, kGenerous)) throw Error("the server is silent");
  std::array<char, 65536> buffer;
  const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
  if (count > 0) received_.append(buffer.data(), count);
  return count > 0;
}

std::string RawClient::read(std::size_t count) {
  while (received_.size() < count && receive()) {
  }
  std::string taken = received_.substr(0, count);
  received_.erase(0, count);
  return taken;
}

std::string RawClient::read_through(std::string_view ending) {
  while (!received_.contains(ending)) {
    if (!receive()) return read_to_end();
  }
  return read(received_.find(ending) + ending.size());
}

std::string RawClient::read_response() {
  constexpr std::string_view kLength = "Content-Length: ";
  const std::string head = read_through("\r\n\r\n");
  const std::size_t length = head.find(kLength);
  return length == std::string::npos
             ? head
             : head + read(std::stoul(head.substr(length + kLength.size())));
}

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::temp_directory_path() / ("fedbandit-" + random_token())) {
  std::filesystem::create_directory(path_);
}

TlsFiles write_certificate(const TemporaryFolder& folder, const std::string& host) {
  TlsFiles files{folder / (host + ".crt"), folder / (host + ".key")};
  const Key key = parse_private_key(load_or_create_secret(files.key, generate_private_key()));
  const Owned<X509, X509_free> certificate{X509_new()};
  X509_NAME* name = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(host.c_str()), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), name);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), nullptr);
  const Owned<BIO, BIO_free> file{BIO_new_file(files.certificate.c_str(), "w")};
  check_openssl(PEM_write_bio_X509(file.get(), certificate.get()), "write a certificate");
  return files;
}

std::string make_frame(Word value, std::size_t words) {
  std::vector<Word> frame(1 + words, value);
  frame.front() = Word{words} << 32;
  return std::string{bytes_of(frame)};
}

}  // namespace fedbandit
