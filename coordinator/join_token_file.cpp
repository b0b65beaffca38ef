#include "coordinator/join_token_file.h"

#include <spdlog/spdlog.h>

#include <format>
#include <utility>

#include "common/net/identity.h"
#include "common/net/secrets.h"

namespace fedbandit {

JoinTokenFile::JoinTokenFile(std::filesystem::path given, std::filesystem::path own,
                             std::string fingerprint, Membership& members)
    : given_(std::move(given)),
      own_(std::move(own)),
      fingerprint_(std::move(fingerprint)),
      members_(members) {
  load();
}

void JoinTokenFile::load() {
  for (const std::filesystem::path& file : {given_, own_}) {
    std::string secret = read_secret(file);
    if (members_.is_retired(digest_of(secret))) {
      try {
        if (is_pipe(file)) throw Error("cannot write to the pipe that it came from");
        replace_secret(file, fresh_token());
      } catch (const Error& error) {
        if (file == own_) throw;
        spdlog::warn(
            "a revoked node may know the join token, and the coordinator {}; new nodes need the "
            "one in {}",
            error.what(), own_.string());
        continue;
      }
      secret = read_secret(file);
    }
    secret_ = std::move(secret);
    path_ = file;
    return;
  }
}

void JoinTokenFile::retire() {
  members_.retire(digest_of(std::exchange(secret_, {})));
  // The coordinator's own may have been in force before the given one, and must not return.
  try {
    members_.retire(digest_of(JoinToken::parse(load_secret(own_)).secret));
  } catch (const Error& error) {
    spdlog::debug("the coordinator has no join token of its own: {}", error.what());
  }
}

std::string JoinTokenFile::fresh_token() const {
  return JoinToken{fingerprint_, random_token()}.text();
}

std::string JoinTokenFile::read_secret(const std::filesystem::path& file) {
  if (!piped_secret_.empty() && is_pipe(file)) return piped_secret_;
  JoinToken token = JoinToken::parse(load_or_create_secret(file, fresh_token()));
  if (!token.pin.empty() && token.pin != fingerprint_) {
    throw Error(
        std::format("{} pins the key of another coordinator; delete it to get a new join "
                    "token, or put back that coordinator's identity.pem",
                    file.string()));
  }
  if (const auto lines = tokens_in(token.secret); lines.size() > 1 && lines.front() == secret_) {
    throw Error(std::format("{} has gained a line, but holds only one token; replace the first",
                            file.string()));
  }
  if (is_pipe(file)) piped_secret_ = token.secret;
  return std::move(token.secret);
}

}  // namespace fedbandit
