#include "relay/codec.h"

#include <string.h>

#define for_each_codec(c) for ((c) = codecs; (c)->name; (c)++)

static size_t clamp(size_t size, size_t limit) { return size < limit ? size : limit; }

static size_t plain_encode(const char *input, size_t size, char *output) {
  size = clamp(size, CODEC_MAX_OUTPUT);
  memcpy(output, input, size);
  return size;
}

static size_t hex_encode(const char *input, size_t size, char *output) {
  static const char digits[] = "0123456789abcdef";
  size = clamp(size, CODEC_MAX_OUTPUT / 2);
  for (size_t i = 0; i < size; i++) {
    output[2 * i] = digits[(input[i] >> 4) & 15];
    output[2 * i + 1] = digits[input[i] & 15];
  }
  return 2 * size;
}

static const struct codec codecs[] = {
    {"plain", plain_encode},
    {.name = "hex", .encode = hex_encode},
    {NULL, NULL},
};

const struct codec *codec_find(const char *name) {
  const struct codec *candidate;
  for_each_codec(candidate) {
    if (strcmp(candidate->name, name) == 0) return candidate;
  }
  return &codecs[0];
}
