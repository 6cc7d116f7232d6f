#include "io/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <concepts>
#include <limits>
#include <utility>

#include "jetpinn/error.hpp"

namespace jetpinn::io {
namespace {

template <class Map>
bool has_name(const Map& entries, const std::string& name) {
  const auto below = entries.lower_bound(name + '.');
  return entries.contains(name) || (below != entries.end() && below->first.starts_with(name + '.'));
}

}  // namespace

Archive::Archive(TensorFile& contents, std::string name, std::optional<std::string> file)
    : contents_(&contents), name_(std::move(name)), file_(std::move(file)) {}

Archive Archive::for_writing(TensorFile& contents, std::string name) {
  return {contents, std::move(name), std::nullopt};
}

Archive Archive::for_reading(TensorFile& contents, std::string name, std::string file) {
  return {contents, std::move(name), std::move(file)};
}

Archive Archive::operator[](std::string_view name) const {
  return {*contents_, name_ + '.' + std::string(name), file_};
}

void Archive::require(bool condition) const {
  if (condition || !is_reading()) return;
  refuse(fmt::format("the checkpoint is damaged: {} is missing or does not fit", name_));
}

void Archive::refuse(const std::string& cause) const {
  throw InputError(file_.value_or(name_) + ": " + cause);
}

bool Archive::holds(bool is_there) const {
  if (!is_reading()) return is_there;
  return has_name(contents_->metadata, name_) || has_name(contents_->tensors, name_);
}

std::size_t Archive::count(std::size_t length) const {
  (*this)["count"].number(length);
  require(length <= contents_->metadata.size() + contents_->tensors.size());
  return length;
}

void Archive::sized(std::string_view name, std::vector<double>& values, std::size_t size) const {
  const Archive part = (*this)[name];
  part.value(values);
  part.require(values.size() == size);
}

void Archive::value(std::string& text) const {
  if (is_reading()) {
    require(contents_->metadata.contains(name_));
    text = contents_->metadata[name_];
  } else {
    contents_->metadata[name_] = text;
  }
}

void Archive::value(std::vector<double>& values) const {
  if (is_reading()) {
    require(contents_->tensors.contains(name_));
    values = std::move(contents_->tensors.extract(name_).mapped().values);
  } else {
    contents_->tensors[name_] = {{std::ssize(values)}, values};
  }
}

void Archive::value(std::map<std::string, std::string>& texts) const {
  for (auto& [name, text] : texts) (*this)[name].value(text);
  if (!is_reading()) return;
  const std::string prefix = name_ + '.';
  for (const auto& [name, text] : contents_->metadata) {
    if (name.starts_with(prefix)) texts[name.substr(prefix.size())] = text;
  }
}

template <class Number>
void Archive::number(Number& value) const {
  std::string text = fmt::format("{}", value);  // the shortest digits that read back exactly
  this->value(text);
  if (!is_reading()) return;
  const auto end = std::from_chars(text.data(), text.data() + text.size(), value);
  require(end.ec == std::errc() && end.ptr == text.data() + text.size());
  if constexpr (std::signed_integral<Number>) {
    require(value >= -1 && value <= std::numeric_limits<Number>::max() / 2);
  }
}

void Archive::value(bool& flag) const { flag = word(flag ? 1 : 0, {"false", "true"}) == 1; }
void Archive::value(int& number) const { this->number(number); }
void Archive::value(std::int64_t& number) const { this->number(number); }
void Archive::value(std::uint64_t& number) const { this->number(number); }
void Archive::value(double& number) const { this->number(number); }

std::size_t Archive::word(std::size_t index, std::initializer_list<std::string_view> words) const {
  std::string text(words.begin()[index]);
  value(text);
  index = std::ranges::find(words, text) - words.begin();
  require(index < words.size());
  return index;
}

}  // namespace jetpinn::io
