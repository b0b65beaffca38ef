#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

// 256 random bits, in hexadecimal.
std::string random_token();

// The file's text without surrounding whitespace. Throws Error if there is none.
std::string load_secret(const std::filesystem::path& file);
// The same, but a missing file is first created holding `fresh`: whole, durable and with mode 0600.
// Processes that race all get the winner's secret.
std::string load_or_create_secret(const std::filesystem::path& file,
                                  const std::string& fresh = random_token());
// Whether the file can be read only once. Opening it again may wait for ever.
bool is_pipe(const std::filesystem::path& file);

// A token file has one token on each line. Never empty.
std::vector<std::string> tokens_in(std::string_view secret);

// Replaces the file in one step, durably and with mode 0600.
void replace_secret(const std::filesystem::path& file, const std::string& secret);

// Takes the same time wherever the two differ.
bool same_secret(std::string_view left, std::string_view right);

// SHA-256 in hexadecimal, by which a secret can be recognised without being kept.
std::string digest_of(std::string_view secret);

}  // namespace fedbandit
