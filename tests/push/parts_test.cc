// The parts of push that need no server.
#include <gtest/gtest.h>

#include <random>
#include <set>

extern "C" {
#include "agent/os/clock.h"
#include "tools/dunlin/push/pace.h"
#include "tools/dunlin/push/reply.h"
#include "tools/dunlin/support/base64.h"
}

namespace {

text View(const std::string &string) {
  return {string.data(), string.size()};
}

std::string Take(builder &built) {
  std::string string = builder_text(&built).bytes;
  free(built.bytes);
  return string;
}

std::string Endpoint(const char *url, protocol stated = PROTOCOL_UNSTATED) {
  destination parsed;
  std::string endpoint =
      destination_parse(&parsed, url, stated) == nullptr ? parsed.endpoint : "bad";
  destination_release(&parsed);
  return endpoint;
}

std::string Quote(const std::string &header, const std::string &said) {
  secrets known = {};
  builder quote = {};
  secrets_add_header(&known, View(header));
  secrets_quote(&known, View(said), &quote);
  secrets_release(&known);
  return Take(quote);
}

std::pair<verdict, std::string> Judge(int status, const std::string &body) {
  reply answer = {status, View(body), false, 0};
  secrets none = {};
  builder reason = {};
  verdict judged = reply_judge(&answer, PROTOCOL_OTLP, &none, &reason);
  return {judged, Take(reason)};
}

TEST(Destination, HasOneSpelling) {
  for (const char *url : {"http://a.test", " HTTP://A.test:80/\n", "http://a.test/ingest//"}) {
    EXPECT_EQ(Endpoint(url), "http://a.test/ingest");
  }
  EXPECT_EQ(Endpoint("https://[::1]:80/Pre/fix/"), "https://[::1]:80/Pre/fix/ingest");
  EXPECT_EQ(Endpoint("http://ingest"), "http://ingest/ingest");
}

TEST(Destination, TellsTheProtocol) {
  EXPECT_EQ(Endpoint("http://a:4318"), "http://a:4318/v1development/profiles");
  EXPECT_EQ(Endpoint("http://a/v1development/profiles"), "http://a/v1development/profiles");
  EXPECT_EQ(Endpoint("http://a/ingest", PROTOCOL_OTLP), "http://a/ingest/v1development/profiles");
  EXPECT_EQ(Endpoint("http://a:4318", PROTOCOL_PYROSCOPE), "http://a:4318/ingest");
  EXPECT_EQ(Endpoint("http://a:4318/ingest"), "http://a:4318/ingest");
  EXPECT_EQ(Endpoint("http://a/v1development/profiles", PROTOCOL_PYROSCOPE), "bad");
}

TEST(Destination, IsOnlyHttp) {
  for (const char *url : {"", "a:4040", "ftp://a", "http://", "http://a:0", "http://a:65536",
                          "http://a:x", "http://u@a", "http://a/b c", "http://a/\r\nX: 1"}) {
    EXPECT_EQ(Endpoint(url), "bad") << url;
  }
}

TEST(Base64, HasTheKnownAnswers) {
  for (auto [plain, expected] :
       {std::pair{"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}, {"\xff\xfe\xfd", "//79"}}) {
    builder encoded = {}, decoded = {};
    base64_encode(&encoded, text_of(plain));
    base64_decode(&decoded, text_of(expected));
    EXPECT_EQ(Take(encoded), expected);
    EXPECT_EQ(Take(decoded), plain);
  }
}

TEST(Quote, HidesOnlyWordsWithASecret) {
  EXPECT_EQ(Quote("Bearer s3cret-token", "a Bearer\n\"s3cret-t…\" b"), "a Bearer [hidden] b");
  EXPECT_EQ(Quote("Basic YTpiIGNk", "a:b cd is wrong"), "[hidden] is wrong");
  EXPECT_EQ(Quote("1", "tenant 1 is over 100"), "tenant [hidden] is over 100");
}

TEST(Quote, HidesASecretWhereverTheTextIsCut) {
  std::mt19937 random(1);
  for (int before = 0; before < 1000; before++) {
    std::string secret, said;
    for (size_t size = 4 + random() % 900; secret.size() < size;) secret += "XYZ"[random() % 3];
    for (int i = 0; i < before; i++) said += "ab \n"[random() % 4];
    std::string quote = Quote(secret, said.append(secret).append("."));
    ASSERT_EQ(quote.find_first_of("XYZ"), std::string::npos) << quote;
  }
}

TEST(Reply, IsReadFromProtobuf) {
  using Judged = std::pair<verdict, std::string>;
  EXPECT_EQ(Judge(400, "\x08\x03\x12\x02no"), Judged(VERDICT_REJECTED, "HTTP 400: no"));
  EXPECT_EQ(Judge(200, "\x0a\x04\x12\x02hm"), Judged(VERDICT_WARNED, "hm"));
  EXPECT_EQ(Judge(200, std::string("\x0a\0", 2)), Judged(VERDICT_ACCEPTED, ""));
  EXPECT_EQ(Judge(202, "OK"), Judged(VERDICT_ACCEPTED, ""));
  for (int status : {408, 429, 500, 502, 503, 504}) {
    EXPECT_EQ(Judge(status, "").first, VERDICT_OUTAGE);
  }
}

TEST(Reply, ALabelThatSoundsLikeAnOutageIsNone) {
  EXPECT_EQ(Judge(422, "invalid_argument: labels {a=\"empty ring\"}").first, VERDICT_REJECTED);
}

TEST(Backoff, DoublesUpToHalfAMinuteWithJitter) {
  backoff failures = {};
  std::set<int64_t> waits;
  for (int64_t most : {1, 2, 4, 8, 16, 30, 30, 30, 30}) {
    backoff_fail(&failures, 0);
    int64_t wait = failures.until_ns - failures.asked_ns;
    EXPECT_GE(wait, most * SECOND / 2);
    EXPECT_LE(wait, most * SECOND);
    waits.insert(wait);
  }
  EXPECT_GT(waits.size(), 6);
}

}  // namespace
