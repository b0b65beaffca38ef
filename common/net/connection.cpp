#include "common/net/connection.h"

#include <utility>

namespace fedbandit {
namespace {

// Keeps a buffer for its next use, unless one large message has swollen it.
void recycle(std::string& buffer) {
  constexpr std::size_t kLargestKept = std::size_t{32} << 10;
  buffer.clear();
  if (buffer.capacity() > kLargestKept) buffer.shrink_to_fit();
}

}  // namespace

void Connection::close(const std::string& reason) {
  if (std::exchange(closed_, true)) return;
  const std::shared_ptr<Connection> alive = shared_from_this();
  socket_->close();
  on_closed(reason);
}

void Connection::pump() {
  if (!opened_ || closed_) return;
  if (sending_.empty() && !output_.empty()) start_writing();
  if (!reading_ && !input_ended_ && wants_input()) {
    reading_ = true;
    socket_->read_some(input_.make_room(), shared_from_this());
  }
}

void Connection::start_writing() {
  const std::size_t written = socket_->try_write(output_);
  last_moved_ = Clock::now();
  if (written == output_.size()) return recycle(output_);
  sending_.swap(output_);
  sent_ = written;
  socket_->write_some(std::string_view{sending_}.substr(sent_), shared_from_this());
}

void Connection::wake() {
  if (closed_ || std::exchange(waking_, true)) return;
  loop_.defer([self = shared_from_this()] {
    self->waking_ = false;
    self->step();
  });
}

void Connection::step() {
  if (!opened_ || closed_) return;
  advance();
  pump();
}

void Connection::on_opened() {
  opened_ = true;
  last_moved_ = Clock::now();
  step();
}

void Connection::on_read(std::size_t bytes) {
  reading_ = false;
  input_ended_ = bytes == 0;
  input_.commit(bytes);
  last_moved_ = Clock::now();
  step();
}

void Connection::on_written(std::size_t bytes) {
  if (closed_) return;
  last_moved_ = Clock::now();
  sent_ += bytes;
  if (sent_ < sending_.size()) {
    return socket_->write_some(std::string_view{sending_}.substr(sent_), shared_from_this());
  }
  recycle(sending_);
  sent_ = 0;
  step();
}

}  // namespace fedbandit
