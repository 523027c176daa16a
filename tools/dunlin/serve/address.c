#include "tools/dunlin/serve/address.h"

#include <arpa/inet.h>
#include <event2/http.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/memory.h"

static bool take_host(const char *host, struct address *address) {
  struct text name = text_of(host);
  if (word_take(&name, "[") || (name.size > 1 && name.bytes[name.size - 1] == '.')) name.size--;
  if (name.size >= sizeof address->host) return false;
  memcpy(address->host, name.bytes, name.size);
  return true;
}

bool address_parse_authority(const char *authority, struct address *address) {
  *address = (struct address){.port = DEFAULT_PORT};
  if (*authority == '\0' || strpbrk(authority, "/?#@") != NULL) return false;
  struct builder url = {0};
  builder_format(&url, "http://%s", authority);
  struct evhttp_uri *uri = evhttp_uri_parse(builder_text(&url).bytes);
  free(url.bytes);
  if (uri == NULL) return false;
  bool is_valid = take_host(evhttp_uri_get_host(uri), address);
  if (evhttp_uri_get_port(uri) >= 0) address->port = evhttp_uri_get_port(uri);
  evhttp_uri_free(uri);
  return is_valid;
}

bool address_parse(const char *typed, struct address *address, struct refusal *refusal) {
  struct text rest = word_trim(text_of(typed));
  if (word_take(&rest, "https://")) {
    return refuse(refusal, "", "serve speaks plain HTTP; for TLS, put a reverse proxy before it");
  }
  word_take(&rest, "http://");
  if (rest.size > 0 && rest.bytes[rest.size - 1] == '/') rest.size--;
  struct builder bare = {0}, authority = {0};
  builder_add(&bare, rest);
  const char *text = builder_text(&bare).bytes;
  if (strncmp(text, "*:", 2) == 0) {
    builder_format(&authority, "0.0.0.0%s", text + 1);
  } else if (inet_pton(AF_INET6, text, &(struct in6_addr){0}) == 1) {
    builder_format(&authority, "[%s]", text);
  } else {
    builder_format(&authority, "%s%s", strspn(text, "0123456789") == rest.size ? ":" : "", text);
  }
  bool is_valid = address_parse_authority(builder_text(&authority).bytes, address) &&
                  authority.bytes[authority.size - 1] != ':' && address->host[0] != '-';
  free(bare.bytes);
  free(authority.bytes);
  return is_valid ||
         refuse(refusal, DEFAULT_ADDRESS, "expected HOST:PORT, with a port from 0 to 65535");
}

bool socket_address_is_loopback(const struct sockaddr *address) {
  if (address->sa_family == AF_INET) {
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
  }
  const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(six) ||
         (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == IN_LOOPBACKNET);
}

bool host_is_loopback(const char *host) {
  struct sockaddr_in four = {.sin_family = AF_INET};
  struct sockaddr_in6 six = {.sin6_family = AF_INET6};
  if (inet_pton(AF_INET, host, &four.sin_addr) == 1)
    return socket_address_is_loopback((struct sockaddr *)&four);
  if (inet_pton(AF_INET6, host, &six.sin6_addr) == 1)
    return socket_address_is_loopback((struct sockaddr *)&six);
  return word_is(text_of(host), "localhost");
}
