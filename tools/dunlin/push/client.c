#include "tools/dunlin/push/client.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/options/version.h"
#include "agent/options/words.h"
#include "tools/dunlin/push/libcurl.h"
#include "tools/dunlin/support/human.h"

enum { LONGEST_BODY = 64 << 10, CONNECT_MS = 10000 };

struct client {
  CURL *curl;
  enum protocol protocol;
  bool (*must_abort)(void);
  char error[CURL_ERROR_SIZE];
  struct builder body;
  struct builder retry_after;
  struct builder date;
};

static size_t take_body(char *bytes, size_t size, size_t count, void *state) {
  struct client *client = state;
  if (client->body.size >= LONGEST_BODY) return 0;
  builder_add(&client->body, (struct text){bytes, size * count});
  return size * count;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *state) {
  struct client *client = state;
  struct text line = {bytes, size * count};
  struct builder *value = word_take(&line, "Retry-After:") ? &client->retry_after
                          : word_take(&line, "Date:")      ? &client->date
                                                           : NULL;
  if (value != NULL) {
    value->size = 0;
    builder_add(value, word_trim(line));
  }
  return size * count;
}

static int check_progress(void *state, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                          curl_off_t sent) {
  (void)to_get, (void)got, (void)to_send, (void)sent;
  return ((struct client *)state)->must_abort();
}

struct client *client_create(const struct destination *destination,
                             const struct client_settings *settings) {
  if (libcurl_load() != STATUS_DONE) return NULL;
  struct client *client = allocate(1, sizeof *client);
  CURL *curl = client->curl = libcurl.easy_init();
  if (curl == NULL) out_of_memory();
  client->protocol = destination->protocol;
  client->must_abort = settings->must_abort;
  libcurl.easy_setopt(curl, CURLOPT_USERAGENT, "dunlin/" DUNLIN_VERSION);
  libcurl.easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  libcurl.easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  libcurl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
  libcurl.easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(settings->timeout_ns / NS_PER_MS));
  libcurl.easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
  libcurl.easy_setopt(curl, CURLOPT_ERRORBUFFER, client->error);
  libcurl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
  libcurl.easy_setopt(curl, CURLOPT_WRITEDATA, client);
  libcurl.easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
  libcurl.easy_setopt(curl, CURLOPT_HEADERDATA, client);
  libcurl.easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_progress);
  libcurl.easy_setopt(curl, CURLOPT_XFERINFODATA, client);
  libcurl.easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (destination->is_loopback) libcurl.easy_setopt(curl, CURLOPT_PROXY, "");
  if (settings->ca_path != NULL) {
    libcurl.easy_setopt(curl, CURLOPT_CAINFO, settings->ca_path);
    libcurl.easy_setopt(curl, CURLOPT_CAPATH, NULL);
  }
  return client;
}

void client_escape(struct client *client, struct builder *url, struct text text) {
  char *escaped = libcurl.easy_escape(client->curl, text.bytes, (int)text.size);
  if (escaped == NULL) out_of_memory();
  builder_add_string(url, escaped);
  libcurl.free(escaped);
}

static struct curl_slist *with(struct curl_slist *list, const char *line) {
  list = libcurl.slist_append(list, line);
  if (list == NULL) out_of_memory();
  return list;
}

static struct curl_slist *list_headers(const struct client *client, const struct headers *headers) {
  struct curl_slist *list = with(NULL, "Expect:");
  if (client->protocol == PROTOCOL_OTLP) {
    list = with(with(list, "Content-Type: application/x-protobuf"), "Content-Encoding: gzip");
  } else {
    list = with(list, "Content-Type: application/octet-stream");
  }
  for (size_t i = 0; i < headers->count; i++) list = with(list, headers->lines[i]);
  return list;
}

// A date is on the server's clock, which may differ from this one.
static uint64_t wait_asked(struct client *client) {
  const char *asked = builder_text(&client->retry_after).bytes;
  if (*asked == '\0') return 0;
  if (asked[strspn(asked, "0123456789")] == '\0') return strtoull(asked, NULL, 10);
  time_t until = libcurl.getdate(asked, NULL);
  time_t now = libcurl.getdate(builder_text(&client->date).bytes, NULL);
  if (now <= 0) now = time(NULL);
  return until > now ? until - now : 0;
}

struct reply client_post(struct client *client, const char *url, const struct headers *headers,
                         struct text body) {
  struct curl_slist *list = list_headers(client, headers);
  client->body.size = client->retry_after.size = client->date.size = 0;
  client->error[0] = '\0';
  libcurl.easy_setopt(client->curl, CURLOPT_URL, url);
  libcurl.easy_setopt(client->curl, CURLOPT_HTTPHEADER, list);
  libcurl.easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
  libcurl.easy_setopt(client->curl, CURLOPT_POSTFIELDS, body.bytes);
  CURLcode code = libcurl.easy_perform(client->curl);
  libcurl.easy_setopt(client->curl, CURLOPT_HTTPHEADER, NULL);
  libcurl.slist_free_all(list);

  // Once the status is there, it is the answer, whatever becomes of the body.
  long status = 0;
  libcurl.easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
  if (status >= 200) {
    return (struct reply){(int)status, builder_text(&client->body),
                          .wait_seconds = wait_asked(client)};
  }
  if (code == CURLE_ABORTED_BY_CALLBACK)
    return (struct reply){.body = text_of("it is time to stop")};
  return (struct reply){
      .body = text_of(client->error[0] != '\0' ? client->error : libcurl.easy_strerror(code)),
      .is_untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE};
}

void client_free(struct client *client) {
  if (client == NULL) return;
  libcurl.easy_cleanup(client->curl);
  free(client->body.bytes);
  free(client->retry_after.bytes);
  free(client->date.bytes);
  free(client);
}
