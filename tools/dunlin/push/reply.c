#include "tools/dunlin/push/reply.h"

#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/push/reply.pb-c.h"
#include "tools/dunlin/support/json.h"

static bool says_any(struct text text, const char *const *phrases) {
  for (; *phrases != NULL; phrases++) {
    if (memmem(text.bytes, text.size, *phrases, strlen(*phrases)) != NULL) return true;
  }
  return false;
}

#define SAYS(text, ...) says_any(text, (const char *const[]){__VA_ARGS__, NULL})

static struct text text_from(ProtobufCBinaryData data) {
  return data.len > 0 ? (struct text){(const char *)data.data, data.len} : text_of("");
}

// A failure's body is JSON from Pyroscope, protobuf from OTLP servers, and anything from a proxy.
static void add_message(struct builder *message, struct text body, enum protocol protocol) {
  json_t *json = json_loadb(body.bytes, body.size, 0, NULL);
  OtlpReply__Status *status =
      protocol == PROTOCOL_OTLP
          ? otlp_reply__status__unpack(NULL, body.size, (const uint8_t *)body.bytes)
          : NULL;
  struct text text = text_at(json, "message");
  if (text.size == 0 && status != NULL) text = text_from(status->message);
  builder_add(message, text.size > 0 ? text : body);
  json_decref(json);
  if (status != NULL) otlp_reply__status__free_unpacked(status, NULL);
}

// Pyroscope answers 422 whatever went wrong, so only its words tell a bad profile from a large one,
// or from storage that is down.
static enum verdict judge_complaint(struct text message) {
  if (SAYS(message, "exceeds the size limit", "exceeds the samples count limit",
           "exceeds maximum allowed size", "request body too large")) {
    return VERDICT_TOO_LARGE;
  }
  if (SAYS(message, "invalid_argument", "InvalidArgument")) return VERDICT_REJECTED;
  if (SAYS(message, "HTTPS server", "HTTPS port", "SSL-enabled server", "SSL certificate",
           "no org id", "no tenant ID", "unauthenticated: ", "Header Or Cookie Too Large",
           "Invalid Hostname")) {
    return VERDICT_REFUSED;
  }
  if (SAYS(message, "rpc error: ", "unavailable: ", "internal: ", "deadline_exceeded: ",
           "context deadline exceeded", "context canceled", "live replicas required", "empty ring",
           "connection refused")) {
    return VERDICT_OUTAGE;
  }
  return VERDICT_REJECTED;
}

static enum verdict judge_failure(int status, struct text message) {
  switch (status) {
    case 400:
    case 422:
      return judge_complaint(message);
    case 409:
    case 414:
      return VERDICT_REJECTED;
    case 413:
      return VERDICT_TOO_LARGE;
    case 408:
    case 423:
    case 425:
    case 429:
    case 499:
      return VERDICT_OUTAGE;
    default:
      return status < 500 || status == 501 ? VERDICT_REFUSED : VERDICT_OUTAGE;
  }
}

static const char *advice_for(int status) {
  if (status == 401 || status == 403) return " (check the credentials and the tenant)";
  if (status == 404 || status == 405 || status == 415) return " (check --to and --format)";
  return status / 100 == 3 ? " (redirects are not followed; check --to)" : "";
}

static enum verdict judge_partial_success(struct text body, const struct secrets *secrets,
                                          struct builder *reason) {
  OtlpReply__Response *response =
      otlp_reply__response__unpack(NULL, body.size, (const uint8_t *)body.bytes);
  if (response == NULL) return VERDICT_ACCEPTED;
  const OtlpReply__PartialSuccess *part = response->partial_success;
  enum verdict verdict = part == NULL                  ? VERDICT_ACCEPTED
                         : part->rejected_profiles > 0 ? VERDICT_REJECTED
                         : part->error_message.len > 0 ? VERDICT_WARNED
                                                       : VERDICT_ACCEPTED;
  if (verdict == VERDICT_REJECTED) {
    builder_format(reason, "it took all but %lld of the profiles%s",
                   (long long)part->rejected_profiles, part->error_message.len > 0 ? ": " : "");
  }
  if (verdict != VERDICT_ACCEPTED) secrets_quote(secrets, text_from(part->error_message), reason);
  otlp_reply__response__free_unpacked(response, NULL);
  return verdict;
}

// Many a site, and many a login form, answers any request with its page.
static bool is_page(struct text body) {
  body = word_trim(body);
  return word_take(&body, "<!doctype html") || word_take(&body, "<html");
}

enum verdict reply_judge(const struct reply *reply, enum protocol protocol,
                         const struct secrets *secrets, struct builder *reason) {
  if (reply->status == 0) {
    secrets_quote(secrets, reply->body, reason);
    if (!reply->is_untrusted) return VERDICT_OUTAGE;
    builder_add_string(reason, " (check --to and --ca-file)");
    return VERDICT_REFUSED;
  }
  if (reply->status / 100 == 2) {
    if (is_page(reply->body)) {
      builder_add_string(reason, "it answered with a web page (check --to)");
      return VERDICT_REFUSED;
    }
    return protocol == PROTOCOL_OTLP ? judge_partial_success(reply->body, secrets, reason)
                                     : VERDICT_ACCEPTED;
  }
  struct builder message = {0};
  add_message(&message, reply->body, protocol);
  struct text text = word_trim(builder_text(&message));
  builder_format(reason, "HTTP %d%s%s", reply->status, advice_for(reply->status),
                 text.size > 0 ? ": " : "");
  secrets_quote(secrets, text, reason);
  enum verdict verdict = judge_failure(reply->status, text);
  free(message.bytes);
  return verdict;
}
