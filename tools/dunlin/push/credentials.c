#include "tools/dunlin/push/credentials.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/base64.h"

enum { LARGEST_FILE = 64 << 10 };

static const char TENANT_HEADER[] = "X-Scope-OrgID";

// A path may be a secret that was typed in its place, so messages name the flag instead.
static const struct {
  const char *variable;
  const char *file;
} origins[SOURCE_COUNT] = {
    [SOURCE_OTLP_HEADERS] = {.variable = "OTEL_EXPORTER_OTLP_HEADERS"},
    [SOURCE_OTLP_PROFILES_HEADERS] = {.variable = "OTEL_EXPORTER_OTLP_PROFILES_HEADERS"},
    [SOURCE_HEADERS] = {"DUNLIN_PUSH_HEADERS", "the file of --headers-file"},
    [SOURCE_TENANT] = {.variable = "DUNLIN_PUSH_TENANT"},
    [SOURCE_USER] = {.variable = "DUNLIN_PUSH_USER"},
    [SOURCE_PASSWORD] = {"DUNLIN_PUSH_PASSWORD", "the file of --password-file"},
    [SOURCE_TOKEN] = {"DUNLIN_PUSH_TOKEN", "the file of --token-file"},
};

struct fault {
  enum source_kind kind;
  size_t number;     // of the line or pair, or 0
  const char *text;  // NULL: none
};

static struct text content_of(struct credentials *credentials, enum source_kind kind) {
  struct text content = builder_text(&credentials->sources[kind].content);
  word_take(&content, "\xef\xbb\xbf");
  return kind == SOURCE_HEADERS ? content : word_trim(content);
}

static const char *read_file(struct source *source) {
  FILE *file = fopen(source->path, "re");
  if (file == NULL) return strerror(errno);
  struct stat status;
  source->is_spent = fstat(fileno(file), &status) == 0 && !S_ISREG(status.st_mode);
  source->content.size = 0;
  char chunk[4096];
  while (source->content.size <= LARGEST_FILE && !feof(file) && !ferror(file)) {
    builder_add(&source->content, (struct text){chunk, fread(chunk, 1, sizeof chunk, file)});
  }
  int error = ferror(file) ? errno : 0;
  fclose(file);
  struct text content = builder_text(&source->content);
  if (error != 0) return strerror(error);
  if (content.size > LARGEST_FILE) return "it is larger than 64 KiB";
  if (strlen(content.bytes) < content.size) return "it is not plain text; save it as UTF-8";
  word_take(&content, "\xef\xbb\xbf");
  return word_trim(content).size == 0 ? "it is empty" : NULL;
}

static struct fault read_files(struct credentials *credentials) {
  for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
    struct source *source = &credentials->sources[kind];
    const char *fault = source->path != NULL && !source->is_spent ? read_file(source) : NULL;
    if (fault != NULL) return (struct fault){kind, .text = fault};
  }
  return (struct fault){0};
}

static struct fault authorize(struct credentials *credentials, struct headers *headers) {
  struct text token = content_of(credentials, SOURCE_TOKEN);
  struct text user = content_of(credentials, SOURCE_USER);
  struct text password = content_of(credentials, SOURCE_PASSWORD);
  if (token.size > 0 && user.size + password.size > 0) {
    return (struct fault){SOURCE_TOKEN, .text = "give a token, or a user and a password, not both"};
  }
  if ((user.size > 0) != (password.size > 0)) {
    return user.size > 0 ? (struct fault){SOURCE_USER, .text = "DUNLIN_PUSH_PASSWORD is missing"}
                         : (struct fault){SOURCE_PASSWORD, .text = "DUNLIN_PUSH_USER is missing"};
  }
  if (memchr(user.bytes, ':', user.size) != NULL) {
    return (struct fault){SOURCE_USER, .text = "a user's name cannot have a colon"};
  }
  if (memchr(password.bytes, '\n', password.size) != NULL) {
    return (struct fault){SOURCE_PASSWORD, .text = "it must be one line"};
  }
  struct builder value = {0}, pair = {0};
  if (token.size > 0) {
    word_take(&token, "Bearer ");
    builder_add_string(&value, "Bearer ");
    builder_add(&value, word_trim(token));
  } else if (user.size > 0) {
    builder_format(&pair, "%.*s:%.*s", (int)user.size, user.bytes, (int)password.size,
                   password.bytes);
    builder_add_string(&value, "Basic ");
    base64_encode(&value, builder_text(&pair));
  }
  struct fault fault = {.kind = SOURCE_TOKEN};
  if (value.size > 0) {
    fault.text = headers_set(headers, text_of("Authorization"), builder_text(&value));
  }
  free(value.bytes);
  free(pair.bytes);
  return fault;
}

static struct fault assemble(struct credentials *credentials, struct headers *headers) {
  for (enum source_kind kind = 0; kind <= SOURCE_HEADERS; kind++) {
    struct fault fault = {.kind = kind};
    fault.text = (kind == SOURCE_HEADERS ? headers_add_lines : headers_add_pairs)(
        headers, content_of(credentials, kind), &fault.number);
    if (fault.text != NULL) return fault;
  }
  struct text tenant = content_of(credentials, SOURCE_TENANT);
  const char *fault = tenant.size > 0 ? headers_set(headers, text_of(TENANT_HEADER), tenant) : NULL;
  if (fault != NULL) return (struct fault){SOURCE_TENANT, .text = fault};
  return authorize(credentials, headers);
}

// libcurl quotes a proxy's URL when it cannot make sense of it.
static void add_proxy_secrets(struct secrets *secrets) {
  static const char *const variables[] = {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy",
                                          "ALL_PROXY"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *url = getenv(variables[i]);
    const char *end = url != NULL ? strrchr(url, '@') : NULL;
    if (end == NULL) continue;
    const char *slashes = memmem(url, end - url, "://", strlen("://"));
    const char *start = slashes != NULL ? slashes + strlen("://") : url;
    secrets_add(secrets, (struct text){start, end - start});
  }
}

static struct fault renew(struct credentials *credentials) {
  struct headers fresh = {0};
  struct fault fault = read_files(credentials);
  if (fault.text == NULL) fault = assemble(credentials, &fresh);
  headers_release(fault.text == NULL ? &credentials->headers : &fresh);
  if (fault.text != NULL) return fault;
  credentials->headers = fresh;
  secrets_release(&credentials->secrets);
  headers_add_secrets(&fresh, &credentials->secrets);
  add_proxy_secrets(&credentials->secrets);
  return fault;
}

static void tell(const struct credentials *credentials, struct fault fault, const char *sequel) {
  char where[sizeof ", line 18446744073709551615"] = "";
  if (fault.number != 0) {
    snprintf(where, sizeof where, ", %s %zu", fault.kind == SOURCE_HEADERS ? "line" : "item",
             fault.number);
  }
  bool is_file = credentials->sources[fault.kind].path != NULL;
  say("cannot use %s%s: %s%s", is_file ? origins[fault.kind].file : origins[fault.kind].variable,
      where, fault.text, sequel);
}

enum status credentials_load(struct credentials *credentials, enum protocol protocol) {
  for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
    char *value = getenv(origins[kind].variable);
    if (value == NULL) continue;
    if (protocol == PROTOCOL_OTLP || kind >= SOURCE_HEADERS) {
      builder_add_string(&credentials->sources[kind].content, value);
    }
    // `ps e` shows this very memory.
    explicit_bzero(value, strlen(value));
  }
  struct fault fault = renew(credentials);
  if (fault.text == NULL) return STATUS_DONE;
  tell(credentials, fault, "");
  return STATUS_BAD_USAGE;
}

void credentials_refresh(struct credentials *credentials) {
  struct fault fault = renew(credentials);
  if (fault.text != NULL && !credentials->is_stale) {
    tell(credentials, fault, "; going on with what it held before");
  }
  credentials->is_stale = fault.text != NULL;
}

const char *credentials_tenant(const struct credentials *credentials) {
  return headers_find(&credentials->headers, TENANT_HEADER);
}

void credentials_release(struct credentials *credentials) {
  for (int i = 0; i < SOURCE_COUNT; i++) free(credentials->sources[i].content.bytes);
  headers_release(&credentials->headers);
  secrets_release(&credentials->secrets);
}
