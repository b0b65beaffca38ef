#include "common/wire/message.h"

namespace fedbandit {

void MessageWriter::append_frame(std::string& out, capnp::MessageBuilder& message) {
  const auto segments = message.getSegmentsForOutput();
  const auto append_count = [&out](std::size_t count) {
    const auto word = static_cast<std::uint32_t>(count);
    out.append(reinterpret_cast<const char*>(&word), sizeof word);
  };
  // capnp::writeMessage does the same through a stream, at several times the cost of a small call.
  append_count(segments.size() - 1);
  for (const auto& segment : segments) append_count(segment.size());
  if (segments.size() % 2 == 0) append_count(0);
  for (const auto& segment : segments) out.append(view_of(segment.asBytes()));
}

kj::Array<capnp::word> MessageWriter::zeroed_scratch() {
  constexpr std::size_t kWords = 8192;
  auto scratch = kj::heapArray<capnp::word>(kWords);
  std::memset(scratch.asBytes().begin(), 0, scratch.asBytes().size());
  return scratch;
}

std::size_t message_size(std::string_view bytes) {
  const auto* words = reinterpret_cast<const capnp::word*>(bytes.data());
  return capnp::expectedSizeInWordsFromPrefix({words, bytes.size() / sizeof(capnp::word)}) *
         sizeof(capnp::word);
}

void encode_texts(const std::vector<std::string>& texts, capnp::List<capnp::Text>::Builder list) {
  for (unsigned i = 0; i < list.size(); ++i) list.set(i, as_text(texts[i]));
}

std::vector<std::string> decode_texts(capnp::List<capnp::Text>::Reader list) {
  std::vector<std::string> texts;
  for (const auto text : list) texts.emplace_back(view_of(text));
  return texts;
}

}  // namespace fedbandit
