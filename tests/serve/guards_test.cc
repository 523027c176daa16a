// Who gets an answer.
#include <csignal>
#include <random>

#include "tests/command/fixture.h"
#include "tests/serve/served.h"

namespace {

const std::string kToken = "s3cret-Xq7";
const Strings kRoutes = {"/", "/metrics", "/debug/pprof/", "/debug/pprof/allocs"};

using Guards = CommandTest;

TEST_F(Guards, AnotherAddressNeedsATokenOrTheFlag) {
  for (const char *address : {"0.0.0.0:0", "*:0", "[::]:0", "http://0.0.0.0:0/", "0:0"}) {
    Outcome outcome = Ask("serve", {"--listen", address});
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("DUNLIN_TOKEN or --token-file"));
  }
  Served open(folder_, {"--listen", "0.0.0.0:0", "--allow-anonymous"});
  EXPECT_EQ(open.get("/metrics", {"Host: shop.internal:3865"}).status, 200);
}

TEST_F(Guards, NoErrorQuotesThePasswordInAUrl) {
  const std::string url = "http://me:" + kToken + "@127.0.0.1:0";
  for (const Outcome &outcome : {Ask("serve", {"--listen", url}), Ask("push", {url})}) {
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("http://[hidden]@127.0.0.1:0"));
    EXPECT_THAT(outcome.err, Not(HasSubstr(kToken)));
  }
}

TEST_F(Guards, APortAloneIsLoopback) {
  for (const char *address : {"0", ":0", "localhost:0"}) {
    Served served(folder_, {"--listen", address});
    EXPECT_EQ(served.stop().out, "Serving " + folder_ + " at " + served.url + "/\n");
  }
}

TEST_F(Guards, EveryRouteButTheHealthCheckNeedsTheToken) {
  Served served(folder_, {"--listen", "0.0.0.0:0"}, {"DUNLIN_TOKEN=" + kToken});
  for (const std::string &path : kRoutes) {
    Response refused = served.get(path + "?token=" + kToken);
    EXPECT_EQ(refused.status, 401) << path;
    EXPECT_THAT(refused.headers["www-authenticate"], HasSubstr("Basic"));
    EXPECT_EQ(served.get(path, {"Authorization: Bearer " + kToken + "x"}).status, 401) << path;
    EXPECT_EQ(served.get(path, {"Authorization: Bearer " + kToken}).status, 200) << path;
    EXPECT_EQ(served.get(path, {"Authorization: Basic bWU6czNjcmV0LVhxNw=="}).status, 200) << path;
  }
  EXPECT_EQ(served.get("/nothing").status, 401);
  EXPECT_EQ(served.get("/healthz").body, "ok\n");
  EXPECT_THAT(output_of({"cat", "/proc/" + std::to_string(served.pid) + "/environ"}),
              testing::AllOf(HasSubstr("DUNLIN_TOKEN="), Not(HasSubstr(kToken))));
  Outcome outcome = served.stop();
  EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(kToken)));
}

TEST_F(Guards, TheTokensFileComesFirst) {
  std::string path = scratch_folder() + "/token";
  write_file(path, "\xEF\xBB\xBF" + kToken + "\r\n");
  Served served(folder_, {"--token-file", path}, {"DUNLIN_TOKEN=other"});
  EXPECT_EQ(served.get("/metrics", {"Authorization: Bearer " + kToken}).status, 200);
  EXPECT_EQ(served.get("/metrics", {"Authorization: Bearer other"}).status, 401);
}

TEST_F(Guards, ABadTokenStopsItAndIsNotShown) {
  std::string path = scratch_folder() + "/token";
  write_file(path, kToken + "\n" + kToken);
  for (const Strings &flags : {Strings{"--token-file", path},
                               {"--token-file", kToken},
                               {"--token", kToken},
                               {"--token=" + kToken}}) {
    Outcome outcome = Ask("serve", With({"--listen", "0"}, flags));
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("token"), Not(HasSubstr(kToken))));
  }
  Outcome empty =
      run(Command{{DunlinPath(), "serve", folder_, "--listen", "0"}, {"DUNLIN_TOKEN="}});
  EXPECT_THAT(empty.err, HasSubstr("DUNLIN_TOKEN is empty"));
}

TEST_F(Guards, AForeignHostIsRefusedOnLoopback) {
  Served served(folder_,
                {"--allow-host", "https://Proxy.example/", "--allow-host", "*.lab.example"});
  for (std::string host : {"localhost", "LOCALHOST.:1", "127.0.0.1:8080", "[::1]:9",
                           "proxy.example", "a.lab.example:443"}) {
    EXPECT_EQ(served.get("/metrics", {"Host: " + host}).status, 200) << host;
  }
  for (std::string host : {"rebound.example", "localhost.rebound.example", "127.0.0.1.example:80",
                           "192.0.2.1", "lab.example", ":80"}) {
    for (const std::string &path : kRoutes) {
      Response response = served.get(path, {"Host: " + host});
      EXPECT_EQ(response.status, 403) << host << path;
      EXPECT_THAT(response.body, HasSubstr("--allow-host"));
    }
  }
  EXPECT_EQ(served.get("http://rebound.example/metrics").status, 403);
  EXPECT_EQ(served.get("/metrics", {"Host: rebound.example@localhost"}).status, 400);
  EXPECT_EQ(served.get("/metrics", {"Host: localhost", "host: rebound.example"}).status, 400);
}

TEST_F(Guards, NoPathNamesAFile) {
  Jvm(folder_).Cpu(Calls("a.A.main"), 1);
  std::string segment = files_in(folder_)[0];
  Served served(folder_);
  for (const std::string &path :
       Strings{segment, segment.substr(folder_.size()), "/../.." + segment, "/%2e%2e" + segment,
               "/debug/pprof/../../metrics", "/debug/pprof/..%2f", "/metrics%00", "/" + segment}) {
    EXPECT_EQ(served.get(path).status, 404) << path;
  }
  EXPECT_EQ(served.get("/?path=" + segment).status, 400);
}

TEST_F(Guards, BadRequestsAreRefusedInPlainText) {
  const std::string rest = " HTTP/1.1\r\nHost: localhost\r\n";
  std::string many;
  for (int i = 0; i < 10000; i++) many += "a: b\r\n";
  const std::tuple<std::string, int, const char *> cases[] = {
      {"hello there\r\n\r\n", 400, "not well-formed"},
      {"GET /" + rest + "no colon\r\n\r\n", 400, "not well-formed"},
      {"GET /" + rest + "Content-Length: -1\r\n\r\n", 400, "not well-formed"},
      {"GET / HTTP/1.1\r\n\r\n", 400, "Host"},
      {"GET / HTTP/0.9\r\nHost: localhost\r\n\r\n", 400, "HTTP/1.1"},
      {"HEAD /" + rest + "Content-Length: 3\r\n\r\nGET", 400, ""},
      {"POST /" + rest + "Content-Length: 2\r\n\r\nab", 405, "only GET and HEAD"},
      {"BREW /" + rest + "\r\n", 405, "only GET and HEAD"},
      {"CONNECT localhost:1" + rest + "\r\n", 405, "only GET and HEAD"},
      {"POST /" + rest + "Content-Length: 99999999999\r\n\r\n", 413, "has a body"},
      {"GET /" + std::string(40000, 'a'), 431, "larger than 32 KiB"},
      {"GET /" + rest + many, 431, "larger than 32 KiB"},
      {"GET /" + rest + "Transfer-Encoding: chunked\r\n\r\n" + std::string(40000, '0'), 431, "32"},
  };
  Served served(folder_);
  for (const auto &[request, status, cause] : cases) {
    SCOPED_TRACE(request.substr(0, 80));
    Client client(served.port);
    client.send(request);
    Response response = client.receive(!request.starts_with("HEAD"));
    EXPECT_EQ(response.status, status);
    EXPECT_EQ(response.headers["content-type"], "text/plain; charset=utf-8");
    EXPECT_THAT(response.body, HasSubstr(cause));
    EXPECT_EQ(client.receive().status, 0);
  }
  EXPECT_EQ(served.stop().status, 0);
}

TEST_F(Guards, NoSpoiledRequestEndsItOrGetsPastTheToken) {
  const Strings lines = {"GET /metrics HTTP/1.1", "HEAD /?last=1m HTTP/1.0", "OPTIONS * HTTP/1.1",
                         "GET http://[::1]:1/debug/pprof/ HTTP/1.1", "CONNECT [::1]:1 HTTP/1.1"};
  const Strings headers = {"Expect: 100-continue",
                           "Expect: more",
                           "Content-Length: 1",
                           " folded",
                           "Transfer-Encoding: chunked",
                           "Authorization: Basic Og==",
                           "Authorization: Bearer ",
                           "Connection: keep-alive",
                           "\r\n0\r\n"};
  Served served(folder_, {}, {"DUNLIN_TOKEN=" + kToken});
  std::mt19937 random(4);
  for (int round = 0; round < sized(1500, 20000); round++) {
    std::string request = lines[random() % lines.size()] + "\r\nHost: localhost\r\n";
    while (random() % 3 != 0) request += headers[random() % headers.size()] + "\r\n";
    request += "\r\n";
    if (random() % 4 == 0) request += request;
    while (random() % 2 == 0) request[random() % request.size()] = char(random());
    Client client(served.port);
    client.send(request);
    client.finish_sending();
    if (round % 5 != 0) {
      ASSERT_NE(client.receive(false).status, 200) << request;
    }
  }
  EXPECT_EQ(served.get("/metrics", {"Authorization: Bearer " + kToken}).status, 200);
  Outcome outcome = served.stop();
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(Guards, AnErrorQuotesTheRequestHarmlessly) {
  Response response = Served(folder_).get("/?from=%1b%0a%3Cb%3E");
  EXPECT_EQ(response.status, 400);
  EXPECT_THAT(response.body, HasSubstr("bad from '\\u001b\\u000a<b>'"));
  EXPECT_EQ(response.headers["x-content-type-options"], "nosniff");
  EXPECT_THAT(response.headers["content-security-policy"], HasSubstr("frame-ancestors 'none'"));
}

TEST_F(Guards, SelectorsThatMakeNoSenseAreRefused) {
  for (const Strings &flags : {Strings{"--last", "5m"},
                               {"--thread", "main"},
                               {"--event", "cpu"},
                               {"--span", "a"},
                               {"--lines"}}) {
    Outcome outcome = Ask("serve", With({"--listen", "0"}, flags));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("in the viewer's URL, as /?" + flags[0].substr(2)));
  }
  write_file(folder_ + "/file", "a 1\n");
  auto refusal = [&](const std::string &operand) {
    return run({DunlinPath(), "serve", folder_ + operand, "--listen", "0"}).err;
  };
  EXPECT_THAT(refusal("@-5m.."), HasSubstr("takes no range"));
  EXPECT_THAT(refusal("/file"), HasSubstr("is not a folder"));
}

TEST_F(Guards, ATakenPortIsNamed) {
  Served first(folder_);
  Outcome second = Ask("serve", {"--listen", first.url});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr(std::to_string(first.port) + ": Address already in use"));
  first.process.signal(SIGINT);
  EXPECT_EQ(first.process.finish().status, 0);
}

}  // namespace
