// Credentials go to the right server, and nowhere else.
#include "tests/push/push_fixture.h"

namespace {

class Secrets : public PushTest {
 protected:
  Secrets() {
    Record(0, 5);
  }

  std::string File(const std::string &content) const {
    std::string path = scratch_folder() + "/file";
    write_file(path, content);
    return path;
  }

  std::string LastHeader(const std::string &name) const {
    return backend_.Requests().back().headers[name];
  }

  Outcome OverTls(const Certificate &served, const Strings &flags, uint64_t expected_samples) {
    Backend backend({.now_ns = kBackendNow, .certificate = &served});
    url_ = backend.server.url;
    Outcome outcome = Once(With(flags, {"--state", scratch_folder()}));
    EXPECT_EQ(outcome.status, expected_samples == 0) << outcome;
    EXPECT_EQ(backend.Total(kSamples), expected_samples);
    return outcome;
  }
};

TEST_F(Secrets, TlsIsVerified) {
  Certificate good = MakeCertificate("IP:127.0.0.1"), misnamed = MakeCertificate("DNS:other.test");
  OverTls(good, {"--ca-file", good.certificate}, 5);
  EXPECT_THAT(OverTls(good, {}, 0).err, HasSubstr("certificate"));
  EXPECT_THAT(OverTls(good, {"--ca-file", misnamed.certificate}, 0).err, HasSubstr("certificate"));
  EXPECT_THAT(OverTls(misnamed, {"--ca-file", misnamed.certificate}, 0).err, HasSubstr("name"));
  EXPECT_THAT(OverTls(good, {"--ca-file", good.key}, 0).err, HasSubstr("--ca-file"));
}

TEST_F(Secrets, ComeFromTheEnvironment) {
  Deliver({}, {"DUNLIN_PUSH_USER=Aladdin", "DUNLIN_PUSH_PASSWORD=open sesame",
               "DUNLIN_PUSH_TENANT=team",
               "DUNLIN_PUSH_HEADERS=X-A: 1\nX-B=2=", "OTEL_EXPORTER_OTLP_HEADERS=x-key=a"});
  EXPECT_EQ(LastHeader("authorization"), "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
  EXPECT_EQ(LastHeader("x-scope-orgid") + LastHeader("x-a") + LastHeader("x-b"), "team12=");
  EXPECT_EQ(LastHeader("x-key"), "");
  Deliver({"--format", "otlp"}, {"OTEL_EXPORTER_OTLP_HEADERS=x-key=a%20b%2C, Authorization=old",
                                 "DUNLIN_PUSH_TOKEN=Bearer abc"});
  EXPECT_EQ(LastHeader("x-key"), "a b,");
  EXPECT_EQ(LastHeader("authorization"), "Bearer abc");
}

TEST_F(Secrets, ComeFromFilesAsPeopleSaveThem) {
  Deliver({"--token-file", File("\xef\xbb\xbft0ken \r\n\r\n"), "--headers-file",
           File("\xef\xbb\xbf# ours\r\n\r\n x-scope-orgid :  a:b \r\nX-Last:z")},
          {"DUNLIN_PUSH_TOKEN=unused"});
  EXPECT_EQ(LastHeader("authorization"), "Bearer t0ken");
  EXPECT_EQ(LastHeader("x-scope-orgid"), "a:b");
  EXPECT_EQ(LastHeader("x-last"), "z");
}

TEST_F(Secrets, APipeIsReadOnce) {
  Process push(Push({"--once", "--password-file", "/dev/stdin"}, {"DUNLIN_PUSH_USER=a"}));
  push.send("b");
  EXPECT_THAT(push.finish().err, Not(HasSubstr("cannot use")));
  EXPECT_EQ(LastHeader("authorization"), "Basic YTpi");
}

TEST_F(Secrets, ARotatedTokenIsTakenUp) {
  std::string path = File("expired");
  backend_.SetGate([&](int number, const HttpRequest &request) -> std::optional<HttpAnswer> {
    write_file(path, number == 0 ? "fresh\n" : "");
    if (request.headers.at("authorization") == "Bearer fresh") return std::nullopt;
    return HttpAnswer{401};
  });
  Process push(Push({"--token-file", path}));
  ASSERT_TRUE(Says(push, "up to date"));
  EXPECT_THAT(push.so_far().err, HasSubstr("it is empty; going on"));
  ExpectAllOnce(backend_);
}

TEST_F(Secrets, StayOutOfLogsFilesAndTheProcessList) {
  backend_.SetGate([](int, const HttpRequest &request) {
    std::string basic = request.headers.at("authorization");
    return HttpAnswer{401, "bad " + basic + " " + basic.substr(6, 9) +
                               "... me:swordfish key=hunter2\\/hunter2 for you"};
  });
  Command command = Push({}, {"DUNLIN_PUSH_USER=me", "DUNLIN_PUSH_PASSWORD=swordfish",
                              "DUNLIN_PUSH_HEADERS=X-Key: hunter2/hunter2"});
  command.before_exec = [&] { write_file(home_ + "/pid", std::to_string(getpid())); };
  Process push(command);
  ASSERT_TRUE(Says(push, "retrying"));
  EXPECT_THAT(push.so_far().err,
              HasSubstr("bad Basic [hidden] [hidden] [hidden] [hidden] for you"));
  std::string process = "/proc/" + read_file(home_ + "/pid");
  std::string all = read_file(process + "/cmdline") + read_file(process + "/environ") +
                    read_file(FilesEndingIn(".state").at(0));
  EXPECT_TRUE(all.contains("DUNLIN_PUSH_PASSWORD="));
  EXPECT_FALSE(all.contains("swordfish") || all.contains("hunter2") || all.contains("bWU6c3dv"));
}

TEST_F(Secrets, AMistakeIsNamedWithoutQuotingThem) {
  std::string address = url_.substr(7);
  for (const auto &[flags, error] : std::map<Strings, std::string>{
           {{"--to", "http://me:hunter2@" + address}, "process list"},
           {{"--to", url_ + "/ingest?token=hunter2"}, "after a ?"},
           {{"--token-file", "hunter2"}, "--token-file: No such file"},
           {{"--token-file", File("hunter2\nX-Other: 1")}, "one line"},
           {{"--token-file", File(std::string("\xff\xfeh\0u\0", 6))}, "UTF-8"},
           {{"--token-file", File(std::string(1 << 20, 'x'))}, "64 KiB"},
           {{"--password-file", File("hunter2")}, "DUNLIN_PUSH_USER is missing"},
           {{"--headers-file", File("\nA: 1\nhunter2\n")}, "line 3: expected NAME: VALUE"},
           {{"--headers-file", File("Bearer hunter2==")}, "line 1: a header's name"},
           {{"--headers-file", File("content-length: hunter2")}, "describe the body"}}) {
    Outcome outcome = Once(flags);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(error));
    EXPECT_THAT(outcome.err, Not(HasSubstr("hunter2")));
  }
  EXPECT_EQ(backend_.server.connections, 0);
}

}  // namespace
