#include "tools/dunlin/push/destination.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <regex.h>
#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/memory.h"

enum { LONGEST_URL = 2000, OTLP_PORT = 4318, HIGHEST_PORT = 65535 };

// libcurl has had no parser of its own to offer for as long as the hosts that Dunlin runs on.
static const char URL_PATTERN[] =
    "^(https?)://([-_.a-z0-9]+|\\[[0-9a-f:.]+\\])(:([0-9]{1,5}))?(/[-_.~%!$&'()*+,;=:@/a-z0-9]*)?$";
enum { SCHEME = 1, HOST, PORT = 4, PATH, URL_PARTS };

static const char *const paths[] = {
    [PROTOCOL_PYROSCOPE] = "/ingest", [PROTOCOL_OTLP] = "/v1development/profiles"};

static bool ends_with(struct text text, const char *end) {
  size_t size = strlen(end);
  return text.size >= size && memcmp(text.bytes + text.size - size, end, size) == 0;
}

static const char *explain(const char *url) {
  struct text rest = text_of(url);
  if (!word_take(&rest, "http://") && !word_take(&rest, "https://")) {
    return "it must start with http:// or https://";
  }
  if (strchr(url, '@') != NULL) {
    return "a user or password in it would show in the process list; set DUNLIN_PUSH_USER and "
           "DUNLIN_PUSH_PASSWORD instead";
  }
  if (strpbrk(url, "?#") != NULL) {
    return "it may have nothing after a ? or #; a token goes into DUNLIN_PUSH_TOKEN, and names "
           "come from the JVM's service and label options";
  }
  return "expected http://HOST[:PORT][/PATH] in ASCII, without spaces";
}

static bool split(const char *url, struct text parts[URL_PARTS]) {
  regex_t pattern;
  regmatch_t matches[URL_PARTS];
  if (regcomp(&pattern, URL_PATTERN, REG_EXTENDED | REG_ICASE) != 0) out_of_memory();
  bool is_url = regexec(&pattern, url, URL_PARTS, matches, 0) == 0;
  regfree(&pattern);
  for (int i = 0; is_url && i < URL_PARTS; i++) {
    regoff_t size = matches[i].rm_eo - matches[i].rm_so;
    parts[i] = size > 0 ? (struct text){url + matches[i].rm_so, size} : text_of("");
  }
  return is_url;
}

static bool is_loopback(struct text host) {
  char name[INET_ADDRSTRLEN] = "";
  struct in_addr address;
  if (host.size < sizeof name) memcpy(name, host.bytes, host.size);
  return word_is(host, "localhost") || word_is(host, "[::1]") ||
         (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

static const char *settle(struct destination *destination, const char *url) {
  struct text parts[URL_PARTS];
  if (!split(url, parts)) return explain(url);
  destination->has_tls = word_is(parts[SCHEME], "https");
  destination->is_loopback = is_loopback(parts[HOST]);
  long usual_port = destination->has_tls ? 443 : 80;
  long port = parts[PORT].size > 0 ? strtol(parts[PORT].bytes, NULL, 10) : usual_port;
  if (port == 0 || port > HIGHEST_PORT) return "a port is from 1 to 65535";

  struct text path = parts[PATH];
  while (ends_with(path, "/")) path.size--;
  if (destination->protocol == PROTOCOL_UNSTATED) {
    bool is_otlp = ends_with(path, paths[PROTOCOL_OTLP]) ||
                   (port == OTLP_PORT && !ends_with(path, paths[PROTOCOL_PYROSCOPE]));
    destination->protocol = is_otlp ? PROTOCOL_OTLP : PROTOCOL_PYROSCOPE;
  }
  if (destination->protocol == PROTOCOL_PYROSCOPE && ends_with(path, paths[PROTOCOL_OTLP])) {
    return "that path is for OTLP; leave out --format, or give --format otlp";
  }

  struct builder endpoint = {0};
  builder_add(&endpoint, (struct text){url, parts[HOST].bytes + parts[HOST].size - url});
  for (size_t i = 0; i < endpoint.size; i++) endpoint.bytes[i] = (char)tolower(endpoint.bytes[i]);
  if (port != usual_port) builder_format(&endpoint, ":%ld", port);
  builder_add(&endpoint, path);
  const char *ending = paths[destination->protocol];
  if (!ends_with(path, ending)) builder_add_string(&endpoint, ending);
  builder_text(&endpoint);
  destination->endpoint = endpoint.bytes;
  return NULL;
}

const char *destination_parse(struct destination *destination, const char *url,
                              enum protocol protocol) {
  *destination = (struct destination){.protocol = protocol};
  struct text typed = word_trim(text_of(url));
  if (typed.size > LONGEST_URL) return "it is longer than 2,000 characters";
  struct builder trimmed = {0};
  builder_add(&trimmed, typed);
  const char *fault = settle(destination, builder_text(&trimmed).bytes);
  free(trimmed.bytes);
  return fault;
}

void destination_release(struct destination *destination) {
  free(destination->endpoint);
}
