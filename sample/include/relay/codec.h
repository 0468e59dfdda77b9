/* Encodings for messages on disk. Plain C, so that other languages can call it. */
#ifndef RELAY_CODEC_H
#define RELAY_CODEC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CODEC_MAX_OUTPUT 4096

struct codec {
  const char *name;
  /* Writes at most CODEC_MAX_OUTPUT bytes, and returns how many. */
  size_t (*encode)(const char *input, size_t size, char *output);
};

/* The codec of that name, or the plain one if there is none. */
const struct codec *codec_find(const char *name);

#ifdef __cplusplus
}
#endif

#endif
