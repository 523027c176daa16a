#include "tools/dunlin/support/base64.h"

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(struct builder *encoded, struct text bytes) {
  for (size_t at = 0; at < bytes.size; at += 3) {
    uint32_t group = 0;
    for (size_t i = at; i < at + 3; i++) {
      group = group << 8 | (i < bytes.size ? (uint8_t)bytes.bytes[i] : 0);
    }
    for (size_t i = 0; i < 4; i++) {
      const char *digit = at + i <= bytes.size ? &DIGITS[group >> (18 - 6 * i) & 63] : "=";
      builder_add(encoded, (struct text){digit, 1});
    }
  }
}

bool base64_decode(struct builder *bytes, struct text encoded) {
  while (encoded.size > 0 && encoded.bytes[encoded.size - 1] == '=') encoded.size--;
  uint32_t held = 0, bits = 0;
  for (size_t at = 0; at < encoded.size; at++) {
    const char *digit = memchr(DIGITS, encoded.bytes[at], sizeof DIGITS - 1);
    if (digit == NULL) return false;
    held = held << 6 | (uint32_t)(digit - DIGITS);
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    builder_add(bytes, (struct text){&(char){(char)(held >> bits)}, 1});
  }
  return true;
}
