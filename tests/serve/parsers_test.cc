#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

#undef FAIL  // GoogleTest's

extern "C" {
#include "tools/dunlin/serve/address.h"
#include "tools/dunlin/serve/parameters.h"
#include "tools/dunlin/serve/token.h"
}

namespace {

using testing::HasSubstr;

std::string Read(const char *typed) {
  address parsed;
  refusal why;
  if (!address_parse(typed, &parsed, &why)) return "refused";
  return std::string(parsed.host) + " " + std::to_string(parsed.port);
}

TEST(Address, IsReadAsPeopleTypeIt) {
  EXPECT_EQ(Read("9000"), " 9000");
  EXPECT_EQ(Read(":9000"), " 9000");
  EXPECT_EQ(Read("0"), " 0");
  EXPECT_EQ(Read(" localhost:9000\r\n"), "localhost 9000");
  EXPECT_EQ(Read("localhost"), "localhost 3865");
  EXPECT_EQ(Read("[::1]:9000"), "::1 9000");
  EXPECT_EQ(Read("::1"), "::1 3865");
  EXPECT_EQ(Read("[::]:65535"), ":: 65535");
  EXPECT_EQ(Read("*:9000"), "0.0.0.0 9000");
  EXPECT_EQ(Read("HTTP://0.0.0.0:9000/"), "0.0.0.0 9000");
  for (const char *bad : {"", ":", "a:", "65536", "-1", "a:-1", "a:b", "4294967297", "[::1",
                          "a b:1", "a:1/metrics", "me@a:1", "https://a:1", "ftp://a:1", "a:1:2"}) {
    EXPECT_EQ(Read(bad), "refused") << bad;
  }
}

TEST(Address, IsLoopbackOnlyBySpelling) {
  for (const char *host : {"localhost", "LocalHost", "127.0.0.1", "127.9.8.7", "::1"})
    EXPECT_TRUE(host_is_loopback(host)) << host;
  for (const char *host : {"", "0.0.0.0", "::", "128.0.0.1", "127.0.0.1.example",
                           "localhost.example", "notlocalhost", "::ffff:10.0.0.1"})
    EXPECT_FALSE(host_is_loopback(host)) << host;
}

std::string Base64(const std::string &bytes) {
  const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string encoded;
  for (size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
    unsigned pair = uint8_t(bytes[bit / 8]) << 8 | uint8_t(bytes[bit / 8 + 1]);
    encoded += digits[pair >> (10 - bit % 8) & 63];
  }
  return encoded + std::string((4 - encoded.size() % 4) % 4, '=');
}

TEST(Token, IsTakenAsEditorsSaveIt) {
  token parsed;
  EXPECT_EQ(token_parse(text_of("\xEF\xBB\xBF open sesame \r\n\n"), &parsed), nullptr);
  EXPECT_STREQ(parsed.bytes, "open sesame");
  EXPECT_TRUE(token_is_shown(&parsed, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="));
  EXPECT_STREQ(token_parse(text_of(" \n"), &parsed), "is empty");
  EXPECT_THAT(token_parse(text_of("a\nb"), &parsed), HasSubstr("one line"));
  EXPECT_THAT(token_parse(text_of(std::string(4097, 'a').c_str()), &parsed), HasSubstr("longer"));
}

TEST(Token, OnlyItselfWillDo) {
  std::mt19937 random(9);
  for (int round = 0; round < 500; round++) {
    std::string secret(1 + random() % 40, ' ');
    for (char &letter : secret) letter = char('!' + random() % 94);
    token parsed;
    ASSERT_EQ(token_parse(text_of(secret.c_str()), &parsed), nullptr);
    std::string changed = secret;
    changed[random() % secret.size()] ^= char(0x80);
    for (const std::string &shown : {secret, changed, secret + "x", secret.substr(1),
                                     secret.substr(0, secret.size() - 1), std::string()}) {
      std::string user(random() % 4, 'u');
      for (const std::string &header : {"bearer " + shown, "Basic " + Base64(user + ":" + shown)})
        EXPECT_EQ(token_is_shown(&parsed, header.c_str()), shown == secret) << header;
    }
    EXPECT_FALSE(token_is_shown(&parsed, secret.c_str()));
    EXPECT_FALSE(token_is_shown(&parsed, ("Basic " + Base64(":" + secret + '\0')).c_str()));
  }
}

struct Parameters : parameters {
  Parameters(decltype(parameters_read_for_page) read, const std::string &query) : parameters() {
    builder said = {};
    if (!read(this, query.c_str(), &said)) fault = builder_text(&said).bytes;
    free(said.bytes);
  }
  Parameters(const Parameters &) = delete;
  ~Parameters() {
    parameters_release(this);
  }

  std::string fault;
};

TEST(Parameters, AreTheCommandsSelectors) {
  Parameters read(parameters_read_for_page,
                  "thread=Signal+Dispatcher&THREAD=a%26b&&lines&kinds=off&jvm=&from=+30s&"
                  "to=2026-03-01T04:00+01:00");
  ASSERT_EQ(read.fault, "");
  const scope &chosen = read.inquiry.scope;
  ASSERT_EQ(chosen.threads.count, 2u);
  EXPECT_STREQ(chosen.threads.items[0], "Signal Dispatcher");
  EXPECT_STREQ(chosen.threads.items[1], "a&b");
  EXPECT_EQ(chosen.jvms.count, 0u);
  EXPECT_EQ(chosen.from.kind, MOMENT_AFTER_START);
  EXPECT_EQ(chosen.to.ns, 1'772'334'000'000'000'000u);
  EXPECT_TRUE(read.inquiry.query.lines);
  EXPECT_FALSE(read.inquiry.query.kinds);
}

TEST(Parameters, FaultsAreNamed) {
  auto fault = [](const std::string &query) {
    return Parameters(parameters_read_for_page, query).fault;
  };
  EXPECT_THAT(fault("lats=5m"), HasSubstr("did you mean 'last'?"));
  EXPECT_THAT(fault("last=5"), HasSubstr("bad last '5'"));
  EXPECT_THAT(fault("last=5m&from=03:00"), HasSubstr("give one of them"));
  EXPECT_THAT(fault("service=a%00b"), HasSubstr("NUL"));
  std::string many;
  for (int i = 0; i < MOST_PARAMETERS; i++) many += "jvm=1&";
  EXPECT_EQ(fault(many), "");
  EXPECT_THAT(fault(many + "jvm=1"), HasSubstr("at most 200"));
}

TEST(Parameters, SecondsAreBoundedAndGosOthersPassedOver) {
  Parameters read(parameters_read_for_profile, "gc=1&debug&seconds=3600&label=a:b&from=never");
  EXPECT_EQ(read.fault, "");
  EXPECT_EQ(read.length_ns, 3'600'000'000'000u);
  EXPECT_EQ(read.inquiry.scope.labels.count, 1u);
  for (std::string bad : {"0", "-1", "3601", "1.5", "x", "1e3", "99999999999999999999"}) {
    EXPECT_THAT(Parameters(parameters_read_for_profile, "seconds=" + bad).fault,
                HasSubstr("from 1 to 3600"));
  }
}

TEST(Encodings, GzipMustBeAccepted) {
  for (const char *header : {"gzip", "br, GZIP", "deflate;q=0, gzip ; q=0.5"})
    EXPECT_TRUE(accepts_gzip(header)) << header;
  for (const char *header : {"", "identity", "gzip;q=0", "gzip;q=0.0, br", "notgzip"})
    EXPECT_FALSE(accepts_gzip(header)) << header;
}

}  // namespace
