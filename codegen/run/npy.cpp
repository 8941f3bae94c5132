#include <tc/codegen/run/npy.h>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <fstream>
#include <optional>

#include <tc/ir/error.h>
#include <tc/ir/support/limits.h>
#include <tc/ir/support/replace_file.h>

namespace tc {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kAlignment = 64;
constexpr std::size_t kMostAxes = 64;
/// What version 1 can hold. Only arrays of records need more.
constexpr std::size_t kLongestHeader = 65535;

// In the order of Type.
constexpr std::array<std::string_view, 13> kCodes = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                                     "u4", "u8", "f2", "V2", "f4", "f8"};

[[noreturn]] void reject(const std::string& reason) { throw Error("not a valid .npy file: " + reason); }

struct Header {
  Type element = Type::Float32;
  bool big_endian = false;
  bool column_major = false;
  std::vector<std::int64_t> shape;
};

/// Reads the Python dictionary at the start of a file.
class HeaderReader {
 public:
  explicit HeaderReader(std::string_view text) : rest_(text) {}

  Header read() {
    std::vector<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      keys.push_back(quoted());
      expect(":");
      read_entry(keys.back());
      if (!accept(",") && !rest_.starts_with('}')) reject("its header is malformed");
    }
    std::ranges::sort(keys);
    if (keys != std::vector<std::string_view>{"descr", "fortran_order", "shape"}) {
      reject("its header must give descr, fortran_order and shape, once each");
    }
    return header_;
  }

 private:
  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject("its header is malformed");
  }

  std::string_view quoted() {
    const char quote = accept("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) reject("its header is malformed");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_entry(std::string_view key) {
    if (key == "descr") {
      read_type();
    } else if (key == "fortran_order") {
      header_.column_major = accept("True");
      if (!header_.column_major) expect("False");
    } else {
      read_shape();
    }
  }

  void read_type() {
    if (accept("[")) throw Error("an array of records is not supported");
    std::string_view code = quoted();
    header_.big_endian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    const auto* found = std::ranges::find(kCodes, code);
    if (found == kCodes.end())
      throw Error("the element type '" + std::string(code.substr(0, 16)) + "' is not supported");
    header_.element = static_cast<Type>(found - kCodes.begin());
  }

  void read_shape() {
    expect("(");
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (failure != std::errc() || extent < 0 || header_.shape.size() == kMostAxes) reject("its shape is malformed");
      rest_.remove_prefix(end - rest_.data());
      header_.shape.push_back(extent);
      accept("L");  // Python 2 wrote this after a long.
      if (!accept(",") && !rest_.starts_with(')')) reject("its shape is malformed");
    }
  }

  std::string_view rest_;
  Header header_;
};

std::string_view take(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) reject("it ends inside its header");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

Header take_header(std::string_view& bytes) {
  if (!bytes.starts_with(kMagic)) reject("it does not start as one");
  const char major = take(bytes, kMagic.size() + 2)[kMagic.size()];
  if (major < 1 || major > 3) reject("its version is not 1, 2 or 3");
  std::uint32_t length = 0;
  const std::string_view length_bytes = take(bytes, major == 1 ? 2 : 4);
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > kLongestHeader) reject("its header passes the limit of " + std::to_string(kLongestHeader) + " bytes");
  return HeaderReader(take(bytes, length)).read();
}

std::size_t data_size(const Header& header) {
  std::size_t needed = std::ranges::count(header.shape, 0) > 0 ? 0 : byte_width(header.element);
  for (const std::int64_t extent : header.shape) {
    if (__builtin_mul_overflow(needed, extent, &needed)) reject("its shape is too large");
  }
  return needed;
}

/// Checked before any memory is taken on the header's word.
void require_size(std::size_t needed, std::size_t present) {
  if (needed == present) return;
  reject("its shape needs " + std::to_string(needed) + " bytes of data, and it has " + std::to_string(present));
}

/// Where a column-major file keeps the element at a row-major offset.
std::size_t column_major_offset(const std::vector<std::int64_t>& shape, std::size_t offset) {
  std::size_t found = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(shape[axis]);
    found = (found * extent) + (offset % extent);
    offset /= extent;
  }
  return found;
}

/// Appends until `bytes` has `size` of them or the file ends. Memory grows with what arrives.
void read_up_to(std::istream& file, std::size_t size, std::string& bytes) {
  while (file && bytes.size() < size) {
    const std::size_t had = bytes.size();
    bytes.resize(std::min(size, had + kMebibyte));
    file.read(bytes.data() + had, static_cast<std::streamsize>(bytes.size() - had));
    bytes.resize(had + static_cast<std::size_t>(file.gcount()));
  }
}

/// Reads no further than the header says, as a pipe or a device might never end.
std::string read_whole(std::istream& file, const std::filesystem::path& path) {
  std::string bytes;
  read_up_to(file, kLongestHeader + kAlignment, bytes);
  std::string_view rest = bytes;
  const std::size_t needed = data_size(take_header(rest));
  const std::size_t start = bytes.size() - rest.size();
  std::error_code has_no_size;
  const std::size_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) require_size(needed, size - start);
  if (const std::size_t limit = buffer_memory_limit(); needed > limit) {
    throw Error("the array does not fit in memory: it needs " +
                beyond_buffer_memory(static_cast<double>(needed), limit));
  }
  if (!has_no_size) bytes.reserve(size + 1);
  read_up_to(file, start + needed + 1, bytes);
  if (bytes.size() > start + needed)
    reject("it goes on after the " + std::to_string(needed) + " bytes of data that its shape needs");
  return bytes;
}

}  // namespace

Array parse_npy(std::string_view bytes) {
  const Header header = take_header(bytes);
  require_size(data_size(header), bytes.size());
  Array array(header.element, header.shape);
  const std::size_t width = byte_width(header.element);
  for (std::size_t i = 0; i < array.size(); ++i) {
    std::byte* cell = array.data() + (i * width);
    std::memcpy(cell, bytes.data() + ((header.column_major ? column_major_offset(header.shape, i) : i) * width), width);
    if (header.big_endian) std::reverse(cell, cell + width);
    if (header.element == Type::Bool && *cell != std::byte{0}) *cell = std::byte{1};
  }
  return array;
}

std::string to_npy(const Array& array) {
  if (array.shape().size() > kMostAxes) throw Error("a .npy file cannot hold more than 64 dimensions");
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  byte_width(array.element()) == 1 ? '|' : '<', kCodes[static_cast<std::size_t>(array.element())],
                  fmt::join(array.shape(), ", "), array.shape().size() == 1 ? "," : "");
  // The magic, the version and the length come before the header, and a line break ends it.
  header.append(kAlignment - 1 - ((kMagic.size() + 4 + header.size()) % kAlignment), ' ').append("\n");

  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  return bytes.append(header).append(reinterpret_cast<const char*>(array.data()), array.byte_size());
}

Array read_npy(const std::filesystem::path& path) {
  const Source place{path.string(), ""};
  std::error_code failure;
  if (std::filesystem::is_directory(path, failure)) throw Error("cannot read it: it is a folder", {}, place);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read it: " + std::generic_category().message(errno), {}, place);
  try {
    return parse_npy(read_whole(file, path));
  } catch (const Error& error) {
    throw Error(error.cause(), {}, place);
  }
}

void write_npy(const std::filesystem::path& path, const Array& array) { replace_file(path, to_npy(array)); }

}  // namespace tc
