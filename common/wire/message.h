#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"

namespace fedbandit {

// Cap'n Proto messages in the standard framing, and the conversions that every codec needs.

class MessageWriter {
 public:
  // Appends the message that fill(Root::Builder) builds. Small ones allocate nothing.
  template <class Root, class Fill>
  void append(std::string& out, Fill&& fill) {
    capnp::MallocMessageBuilder message(kj::arrayPtr(scratch_.begin(), scratch_.size()));
    fill(message.initRoot<Root>());
    append_frame(out, message);
  }

 private:
  static void append_frame(std::string& out, capnp::MessageBuilder& message);
  static kj::Array<capnp::word> zeroed_scratch();

  kj::Array<capnp::word> scratch_ = zeroed_scratch();
};

template <class Root, class Fill>
std::string write_message(Fill&& fill) {
  thread_local MessageWriter writer;
  std::string out;
  writer.append<Root>(out, fill);
  return out;
}

// The length in bytes of the message at the start of `bytes`, which must be word-aligned.
std::size_t message_size(std::string_view bytes);

// Returns read(Root::Reader) for the message at the start of `bytes`. Throws Error if it is
// malformed. The reader is valid only during the call.
template <class Root, class Read>
auto read_message(std::string_view bytes, Read&& read) {
  std::vector<std::uint64_t> aligned;
  const void* start = bytes.data();
  const std::size_t words = bytes.size() / sizeof(capnp::word);
  if (reinterpret_cast<std::uintptr_t>(start) % sizeof(capnp::word) != 0) {
    aligned.resize(words + 1);
    start = std::memcpy(aligned.data(), start, bytes.size());
  }
  try {
    // Pointers may overlap, so without this bound a small message could unfold into a huge one.
    const capnp::ReaderOptions options{.traversalLimitInWords = 2 * words + 16};
    capnp::FlatArrayMessageReader message({static_cast<const capnp::word*>(start), words}, options);
    return read(message.getRoot<Root>());
  } catch (const kj::Exception& exception) {
    throw Error(std::string("not a valid Cap'n Proto message: ") +
                exception.getDescription().cStr());
  }
}

inline std::string_view view_of(capnp::Text::Reader text) { return {text.begin(), text.size()}; }
inline std::string_view view_of(capnp::Data::Reader data) {
  return {reinterpret_cast<const char*>(data.begin()), data.size()};
}
inline capnp::Text::Reader as_text(const std::string& text) { return {text.c_str(), text.size()}; }
inline capnp::Data::Reader as_data(std::string_view bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()};
}

template <class Container>
unsigned length_of(const Container& items) {
  return static_cast<unsigned>(items.size());
}

// Calls encode(item, list[i]) for each item, into a list of the same length.
template <class Items, class List, class Encode>
void encode_each(const Items& items, List list, Encode&& encode) {
  unsigned index = 0;
  for (const auto& item : items) encode(item, list[index++]);
}

template <class Number>
void encode_numbers(const std::vector<Number>& numbers,
                    typename capnp::List<Number>::Builder list) {
  for (unsigned i = 0; i < list.size(); ++i) list.set(i, numbers[i]);
}

template <class Number>
void decode_numbers(typename capnp::List<Number>::Reader list, std::vector<Number>& numbers) {
  numbers.resize(list.size());
  for (unsigned i = 0; i < list.size(); ++i) numbers[i] = list[i];
}

void encode_texts(const std::vector<std::string>& texts, capnp::List<capnp::Text>::Builder list);
std::vector<std::string> decode_texts(capnp::List<capnp::Text>::Reader list);

}  // namespace fedbandit
