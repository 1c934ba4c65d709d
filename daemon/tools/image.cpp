#include "tools/image.hpp"

#include <algorithm>
#include <array>

#include "base/base64.hpp"
#include "workspace/encoding.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_side_pixels = 8000;

/// Both are 0 if the header cannot be read.
struct Size {
  std::size_t width = 0;
  std::size_t height = 0;
};

/// These give 0 for what lies past the end.
std::size_t big_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  std::size_t value = 0;
  if (at + count > bytes.size()) return 0;
  for (const char byte : bytes.substr(at, count)) value = (value << 8) | static_cast<unsigned char>(byte);
  return value;
}

std::size_t little_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  std::size_t value = 0;
  while (count-- > 0) value = (value << 8) | big_endian(bytes, at + count, 1);
  return value;
}

Size png_size(std::string_view bytes) { return {big_endian(bytes, 16, 4), big_endian(bytes, 20, 4)}; }
Size gif_size(std::string_view bytes) { return {little_endian(bytes, 6, 2), little_endian(bytes, 8, 2)}; }

Size jpeg_size(std::string_view bytes) {
  for (std::size_t at = 2; big_endian(bytes, at, 1) == 0xFF;) {
    const auto marker = big_endian(bytes, at + 1, 1);
    const bool starts_frame = (marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
    if (starts_frame) return {big_endian(bytes, at + 7, 2), big_endian(bytes, at + 5, 2)};
    at += marker == 0xFF ? 1 : 2 + big_endian(bytes, at + 2, 2);
  }
  return {};
}

Size webp_size(std::string_view bytes) {
  constexpr std::size_t fourteen_bits = 0x3FFF;
  const auto chunk = bytes.substr(12, 4);
  if (chunk == "VP8X") return {little_endian(bytes, 24, 3) + 1, little_endian(bytes, 27, 3) + 1};
  if (chunk == "VP8 ")
    return {little_endian(bytes, 26, 2) & fourteen_bits, little_endian(bytes, 28, 2) & fourteen_bits};
  if (chunk != "VP8L") return {};
  const auto both = little_endian(bytes, 21, 4);
  return {(both & fourteen_bits) + 1, ((both >> 14) & fourteen_bits) + 1};
}

struct Format {
  std::string_view media_type;
  std::size_t signature_offset;
  std::string_view signature;
  Size (*size_of)(std::string_view bytes);
};

constexpr std::array<Format, 4> formats{{{"image/png", 0, "\x89PNG\r\n\x1A\n", png_size},
                                         {"image/jpeg", 0, "\xFF\xD8\xFF", jpeg_size},
                                         {"image/gif", 0, "GIF8", gif_size},
                                         {"image/webp", 8, "WEBPVP8", webp_size}}};

const Format* format_of(std::string_view bytes) {
  const auto* found = std::ranges::find_if(formats, [&](const Format& format) {
    return bytes.substr(std::min(format.signature_offset, bytes.size())).starts_with(format.signature);
  });
  return found == formats.end() ? nullptr : found;
}

}  // namespace

// Text too may start with "GIF8".
bool is_image(std::string_view start) { return format_of(start) != nullptr && is_binary(start); }

Result<Outcome> show_image(std::string_view bytes) {
  if (bytes.size() > max_image_bytes) {
    return failure(ErrorCode::too_large, "The image is over {} MiB. Read a smaller copy.", max_image_bytes >> 20);
  }
  const auto* format = format_of(bytes);
  const auto [width, height] = format != nullptr ? format->size_of(bytes) : Size();
  if (format == nullptr || width == 0 || height == 0)
    return failure(ErrorCode::invalid_params, "The image is damaged.");
  if (std::max(width, height) > max_side_pixels) {
    return failure(ErrorCode::too_large, "The image is {} by {} pixels; a side may have {}. Read a smaller copy.",
                   width, height, max_side_pixels);
  }
  return Outcome{.output = fmt::format("[An image: {}, {} by {} pixels.]", format->media_type, width, height),
                 .image = protocol::Image{std::string(format->media_type), to_base64(bytes)}};
}

}  // namespace subagentd::tools
