#pragma once

// State, by name, in a TensorFile. One `visit` function both writes and reads a type:
//
//   void Counter::visit(const Archive& archive) { archive("count", count); }
//
// Vectors of doubles are tensors, and all else is metadata text. Nested names join with dots.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/safetensors.hpp"

namespace jetpinn::io {

/// A view of one name and all below it. Reading throws InputError for what is missing or malformed.
class Archive {
 public:
  /// `contents` must outlive the archive.
  static Archive for_writing(TensorFile& contents, std::string name);
  /// Messages begin with `file`.
  static Archive for_reading(TensorFile& contents, std::string name, std::string file);

  bool is_reading() const { return file_.has_value(); }
  Archive operator[](std::string_view name) const;
  Archive operator[](std::size_t index) const { return (*this)[std::to_string(index)]; }

  template <class Value>
  void operator()(std::string_view name, Value& value) const {
    (*this)[name].value(value);
  }

  /// An enumerator, as the word at its position.
  template <class Enum>
  void choice(std::string_view name, Enum& value,
              std::initializer_list<std::string_view> words) const {
    value = static_cast<Enum>((*this)[name].word(static_cast<std::size_t>(value), words));
  }

  /// A vector that must have `size` entries.
  void sized(std::string_view name, std::vector<double>& values, std::size_t size) const;

  /// For a part that may be absent: `is_there` when writing, and what the file says when reading.
  bool holds(bool is_there) const;

  /// The length of a list, whose items are `(*this)[0]` and so on.
  std::size_t count(std::size_t length) const;

  /// Refuses the file unless what was read under this name makes sense.
  void require(bool condition) const;
  [[noreturn]] void refuse(const std::string& cause) const;

  void value(bool& flag) const;
  /// These two are counters, or -1 for none. What is read leaves room to count on.
  void value(int& number) const;
  void value(std::int64_t& number) const;
  void value(std::uint64_t& number) const;
  void value(double& number) const;
  void value(std::string& text) const;
  void value(std::vector<double>& values) const;
  void value(std::map<std::string, std::string>& texts) const;

  template <class Value>
  void value(std::optional<Value>& optional) const {
    if (!holds(optional.has_value())) return optional.reset();
    value(optional ? *optional : optional.emplace());
  }

  template <class Value>
  void value(std::vector<Value>& list) const {
    list.resize(count(list.size()));
    for (std::size_t index = 0; index < list.size(); ++index) (*this)[index].value(list[index]);
  }

  template <class Value>
  auto value(Value& object) const -> decltype(object.visit(*this)) {
    object.visit(*this);
  }

 private:
  Archive(TensorFile& contents, std::string name, std::optional<std::string> file);

  template <class Number>
  void number(Number& value) const;
  std::size_t word(std::size_t index, std::initializer_list<std::string_view> words) const;

  TensorFile* contents_;
  std::string name_;
  std::optional<std::string> file_;
};

}  // namespace jetpinn::io
